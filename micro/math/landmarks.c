#include "micro/math/landmarks.h"

#include <math.h>

#include "core/random.h"
#include "micro/math/truth.h"

enum {
    INTERVALS = 192,
    RUNGS_PER_BIT = 8,
};

/* Whatever grows or decays exponentially has left a double's range by here. */
#define LARGEST_THRESHOLD 2000.5

/* No multiple of it is a whole number, where gamma has a pole. */
#define INTERVAL_WIDTH 0.3343

static GArray *special_arguments(const Format *format, Domain domain)
{
    const double least_normal = ldexp(1, 1 - (int)format->exponent);
    const double places[] = {least_normal, 0.5, 1, 1.5, 2, 2.5, 3, ldexp(1, format->bits - 1)};
    g_autoptr(GArray) ordinals = g_array_new(FALSE, FALSE, sizeof(int64_t));
    const int64_t infinity = (int64_t)encoding_bits(format, HUGE_VAL);
    const int64_t edges[] = {0, 1, infinity - 1, infinity};
    g_array_append_vals(ordinals, edges, G_N_ELEMENTS(edges));
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const int64_t place = (int64_t)encoding_bits(format, places[i]);
        const int64_t around[] = {place, place - 1, place + 1};
        g_array_append_vals(ordinals, around, places[i] <= 1 || places[i] > 3 ? 3 : 1);
    }
    for (guint i = 0, positive = ordinals->len; i < positive; i++) {
        const int64_t negative = -1 - g_array_index(ordinals, int64_t, i);
        g_array_append_val(ordinals, negative);
    }
    const Domain finite = domain_finite(format, domain);
    const int64_t others[] = {(int64_t)encoding_bits(format, (double)NAN), finite.first,
                              finite.last};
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

static void add_crossings(GArray *points, const MathRow *row)
{
    Domain crossings[INTERVALS];
#pragma omp parallel
    {
        g_auto(Oracle) oracle;
        oracle_init(&oracle, row);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < INTERVALS; i++) {
            const double low = (i - INTERVALS * 0.5) * INTERVAL_WIDTH;
            const Range range = {low == 0 ? INTERVAL_WIDTH / 8 : low, i + 1 == INTERVALS / 2
                                                                          ? -INTERVAL_WIDTH / 8
                                                                          : low + INTERVAL_WIDTH};
            crossings[i] = bisect(&oracle, sign_of,
                                  domain_meet(domain_of(&row->format, range), row->domains[0]));
        }
    }
    for (int i = 0; i < INTERVALS; i++) {
        for (int64_t ordinal = crossings[i].first; ordinal <= crossings[i].last; ordinal++) {
            const Point point = {domain_bits(&row->format, ordinal), 0};
            g_array_append_val(points, point);
        }
    }
}

GArray *landmarks_of(const MathRow *row)
{
    g_autoptr(GArray) xs = special_arguments(&row->format, row->domains[0]);
    g_autoptr(GArray) ys = special_arguments(&row->format, row->domains[1]);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < xs->len * ys->len; i++) {
        const Point point = {g_array_index(xs, uint64_t, i % xs->len),
                             g_array_index(ys, uint64_t, i / xs->len)};
        g_array_append_val(points, point);
    }
    if (row->function->arity == 1 && !(row->function->traits & TRAIT_JUMPS)) {
        add_crossings(points, row);
        add_thresholds(points, row);
    }
    return points;
}
