#include "micro/math/hard_cases.h"

#include <math.h>

#include "core/random.h"
#include "micro/math/truth.h"

enum {
    NEAR_INTERVALS = 96,
    MULTIPLES = 1536,
    RUNGS_PER_BIT = 8,
};

/* Whatever grows or decays exponentially has left a double's range by here. */
#define LARGEST_THRESHOLD 2000.5

/* No multiple of it is a whole number, where gamma has a pole. */
#define NEAR_WIDTH 0.3343

/* Less than the distance between the zeros and poles of tan, or of sinpi. */
#define FAR_WIDTH 0.9871

static GArray *special_arguments(const Format *format, Domain domain)
{
    const double least_normal = ldexp(1, 1 - (int)format->exponent);
    const double places[] = {least_normal, 0.5, 1, 1.5, 2, 2.5, 3, ldexp(1, format->bits - 1)};
    g_autoptr(GArray) ordinals = g_array_new(FALSE, FALSE, sizeof(int64_t));
    const int64_t infinity = (int64_t)word_encode(format, HUGE_VAL);
    const int64_t edges[] = {0, 1, infinity - 1, infinity};
    g_array_append_vals(ordinals, edges, G_N_ELEMENTS(edges));
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const int64_t place = (int64_t)word_encode(format, places[i]);
        const int64_t around[] = {place, place - 1, place + 1};
        g_array_append_vals(ordinals, around, places[i] <= 1 || places[i] > 3 ? 3 : 1);
    }
    for (guint i = 0, positive = ordinals->len; i < positive; i++) {
        const int64_t negative = -1 - g_array_index(ordinals, int64_t, i);
        g_array_append_val(ordinals, negative);
    }
    const Domain finite = domain_finite(format, domain);
    const int64_t others[] = {(int64_t)word_encode(format, (double)NAN), finite.first, finite.last};
    g_array_append_vals(ordinals, others, G_N_ELEMENTS(others));

    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < ordinals->len; i++) {
        const uint64_t bits = domain_bits(format, g_array_index(ordinals, int64_t, i));
        bool wanted = domain_has(format, domain, bits);
        for (guint k = 0; k < arguments->len; k++) {
            wanted = wanted && g_array_index(arguments, uint64_t, k) != bits;
        }
        g_array_append_vals(arguments, &bits, wanted);
    }
    return arguments;
}

/* Something about the true value that is -1 or 1, or 0 where there is nothing to say. */
typedef int Side(mpfr_srcptr truth, const Format *format);

static int sign_of(mpfr_srcptr truth, const Format *format G_GNUC_UNUSED)
{
    return mpfr_nan_p(truth) ? 0 : mpfr_sgn(truth);
}

/* Whether it is a normal number of the format, or else has overflowed or underflowed. */
static int is_normal(mpfr_srcptr truth, const Format *format)
{
    if (!mpfr_regular_p(truth)) {
        return mpfr_nan_p(truth) ? 0 : -1;
    }
    const long exponent = mpfr_get_exp(truth) - 1;
    return exponent > -format->exponent && exponent <= format->exponent ? 1 : -1;
}

static int side_at(Oracle *oracle, Side *side, int64_t ordinal)
{
    const Format *format = &oracle->row->format;
    return side(oracle_truth(oracle, (Point){domain_bits(format, ordinal), 0}), format);
}

/* Narrows an interval to the two numbers between which the side changes, or else empties it. */
static Domain bisect(Oracle *oracle, Side *side, Domain interval)
{
    const int first = domain_size(interval) > 1 ? side_at(oracle, side, interval.first) : 0;
    if (first == 0 || side_at(oracle, side, interval.last) != -first) {
        return (Domain){1, 0};
    }
    while (interval.last - interval.first > 1) {
        const int64_t middle = interval.first + (interval.last - interval.first) / 2;
        *(side_at(oracle, side, middle) == first ? &interval.first : &interval.last) = middle;
    }
    return interval;
}

/* Inputs on both sides of a place, at every scale of distance up to a binade. */
static void add_ladder(GArray *points, const MathRow *row, int64_t place)
{
    const Domain domain = domain_finite(&row->format, row->domains[0]);
    Random random = random_stream(row->settings->seed, 1);
    for (int i = 0; i < RUNGS_PER_BIT * (row->format.bits - 2); i++) {
        const int64_t distance = (int64_t)(random_next(&random) >> (63 - i / RUNGS_PER_BIT));
        const bool up = i % 2 == 1;
        const Point point = {domain_bits(&row->format, up ? place + distance : place - distance),
                             0};
        g_array_append_vals(points, &point, domain_has(&row->format, domain, point.x));
    }
}

/* Just short of overflow or underflow, an implementation takes a path that few inputs reach. */
static void add_thresholds(GArray *points, const MathRow *row)
{
    static const Range sides[] = {{-LARGEST_THRESHOLD, -1.5}, {1.5, LARGEST_THRESHOLD}};
    g_auto(Oracle) oracle;
    oracle_init(&oracle, row);
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        const Domain side = domain_meet(domain_of(&row->format, sides[i]), row->domains[0]);
        const Domain threshold = bisect(&oracle, is_normal, side);
        if (threshold.first <= threshold.last) {
            add_ladder(points, row, threshold.first);
        }
    }
}

/* Narrow ones up to 32; then, as far as the effort allows, from where the domain goes on, and at
 * random beyond. */
static GArray *intervals_of(const MathRow *row)
{
    static const int far_intervals[] = {
        [DEPTH_QUICK] = 32, [DEPTH_STANDARD] = 256, [DEPTH_LONG] = 2048, [DEPTH_LONGEST] = 16384};
    GArray *intervals = g_array_new(FALSE, FALSE, sizeof(Range));
    const int count = far_intervals[row->depth] / (row->function->flags & FUNCTION_COSTLY ? 16 : 1);
    const Domain finite = domain_finite(&row->format, row->domains[0]);
    const double low = word_decode(&row->format, domain_bits(&row->format, finite.first));
    const double high = word_decode(&row->format, domain_bits(&row->format, finite.last));
    const double nearest = fmax(fmax(low, -high), NEAR_INTERVALS * NEAR_WIDTH);
    const double farthest = fmax(fmin(fmax(-low, high), ldexp(1, row->format.bits - 4)), nearest);
    Random random = random_stream(row->settings->seed, 2);
    for (int i = 0; i < NEAR_INTERVALS + 2 * count; i++) {
        const int far = i - NEAR_INTERVALS;
        const double share = 0x1p-53 * (double)(random_next(&random) >> 11);
        const double start = far < 0       ? i * NEAR_WIDTH
                             : far < count ? nearest + far * FAR_WIDTH
                                           : nearest * pow(farthest / nearest, share);
        const Range above = {fmax(start, NEAR_WIDTH / 8),
                             start + (far < 0 ? NEAR_WIDTH : FAR_WIDTH)};
        const Range both[] = {above, {-above.high, -above.low}};
        g_array_append_vals(intervals, both, G_N_ELEMENTS(both));
    }
    return intervals;
}

/* Next to a zero or a pole, an argument that was reduced with too few bits of pi shows. */
static void add_crossings(GArray *points, const MathRow *row)
{
    g_autoptr(GArray) intervals = intervals_of(row);
    g_autofree Domain *crossings = g_new(Domain, intervals->len);
#pragma omp parallel
    {
        g_auto(Oracle) oracle;
        oracle_init(&oracle, row);
#pragma omp for schedule(dynamic)
        for (guint i = 0; i < intervals->len; i++) {
            const Domain interval = domain_of(&row->format, g_array_index(intervals, Range, i));
            crossings[i] = bisect(&oracle, sign_of, domain_meet(interval, row->domains[0]));
        }
    }
    for (guint i = 0; i < intervals->len; i++) {
        for (int64_t ordinal = crossings[i].first; ordinal <= crossings[i].last; ordinal++) {
            const Point point = {domain_bits(&row->format, ordinal), 0};
            g_array_append_val(points, point);
        }
    }
}

static double truncated(const Format *format, double value)
{
    MPFR_DECL_INIT(exact, DBL_MANT_DIG);
    mpfr_set_d(exact, value, MPFR_RNDN);
    return encoding_round_word(format, exact, MPFR_RNDZ);
}

static double draw_argument(const MathRow *row, int argument, Random *random)
{
    const Range range = row->timed[argument];
    const double share = 0x1p-53 * (double)(random_next(random) >> 11);
    return truncated(&row->format, (1 - share) * range.low + share * range.high);
}

/* A remainder jumps where x is a multiple of y, or of y/2. */
static void add_multiples(GArray *points, const MathRow *row)
{
    const Format *format = &row->format;
    Random random = random_stream(row->settings->seed, 3);
    for (int i = 0; i < MULTIPLES; i++) {
        const double y = draw_argument(row, 1, &random);
        const double x = round(2 * draw_argument(row, 0, &random) / y) / 2 * y;
        const int64_t nearest = scan_ordinal(
            word_encode(format, isfinite(x) ? truncated(format, x) : 0), (int)format->size);
        const Point point = {domain_bits(format, nearest + i % 3 - 1), word_encode(format, y)};
        g_array_append_vals(points, &point,
                            domain_has(format, row->domains[0], point.x) &&
                                domain_has(format, row->domains[1], point.y));
    }
}

GArray *hard_cases_of(const MathRow *row)
{
    g_autoptr(GArray) xs = special_arguments(&row->format, row->domains[0]);
    g_autoptr(GArray) ys = special_arguments(&row->format, row->domains[1]);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < xs->len * ys->len; i++) {
        const Point point = {g_array_index(xs, uint64_t, i % xs->len),
                             g_array_index(ys, uint64_t, i / xs->len)};
        g_array_append_val(points, point);
    }
    if (row->function->arity == 1 && !(row->function->flags & FUNCTION_JUMPS)) {
        add_crossings(points, row);
        add_thresholds(points, row);
    } else if (row->function->arity == 2 && row->function->flags & FUNCTION_JUMPS) {
        add_multiples(points, row);
    }
    return points;
}
