#include "replay/score.h"

#include <math.h>
#include <string.h>

#include "formats/word.h"

enum {
    STRETCH = 1024 /* elements that are passed over together */
};

/* How an element has strayed. Most of a pool never does, so its zeros stay untouched pages. */
typedef struct {
    double mean;       /* of the differences */
    double root;       /* of the sum of their squares about that, which a square could overflow */
    uint64_t farthest; /* value's bits */
    bool strayed;
    bool moved; /* in some run that strayed, it did not keep its old value */
} Cell;

struct Score {
    const Format *type;
    bool is_typed; /* else `type` is bytes */
    size_t stride;
    size_t count;
    const char *before;
    const char *reference;
    Cell *cells;
    bool *has_strays; /* for each stretch, whether any of its cells has strayed */
    size_t runs;
    Format held_in; /* if it is updated in place; else zeros */
};

/* One element that counts. */
typedef struct {
    size_t index;
    long double reference;
    long double value;
    double distance;
    double mean;
    double deviation;
} Reading;

typedef struct {
    size_t differing;
    Deviation judged;
    const char *outcome;
    double mean; /* these are the largest over the finite elements */
    double deviation;
    size_t histogram[64 + 1];
    Reading worst[SCORE_WORST + 1];
} Totals;

Score *score_new(const Format *type, size_t stride, size_t size, const void *before,
                 const void *reference, GError **error)
{
    const Format *read_as = type_or_bytes(type);
    stride = MAX(stride, read_as->size);
    const size_t count = (size + stride - read_as->size) / stride;
    Score score = {read_as,
                   type != NULL,
                   stride,
                   count,
                   before,
                   reference,
                   .cells = g_try_new0(Cell, count + 1)};
    if (!score.cells) {
        FAULT_SET(error, FAULT_RUN, "out of memory for judging %zu elements", count);
        return NULL;
    }
    score.has_strays = g_new0(bool, count / STRETCH + 1);
    return g_memdup2(&score, sizeof score);
}

void score_free(Score *score)
{
    g_free(score->cells);
    g_free(score->has_strays);
    g_free(score);
}

static double distance_between(long double value, long double reference)
{
    if (value == reference || (isnan(value) && isnan(reference))) {
        return 0;
    }
    return isfinite(value) && isfinite(reference) ? (double)fabsl(value - reference) : HUGE_VAL;
}

/* Welford's update, which is right for a cell that was left at zero while nothing strayed. */
static void update(Cell *cell, const Score *score, uint64_t bits, long double reference)
{
    const double runs = (double)score->runs;
    const long double value = word_decode_exact(score->type, bits);
    const double distance = distance_between(value, reference);
    if (!cell->strayed ||
        distance > distance_between(word_decode_exact(score->type, cell->farthest), reference)) {
        cell->farthest = bits;
    }
    cell->strayed = true;
    if (isfinite(reference) && isfinite(distance)) {
        const double step = (double)(value - reference) - cell->mean;
        cell->mean += step / runs;
        cell->root = hypot(cell->root, step * sqrt((runs - 1) / runs));
    }
}

/* From an index on, the first element that has strayed or is not the reference's; or the count. */
static size_t next_of_note(const Score *score, const char *values, size_t index)
{
    const size_t size = score->type->size;
    const size_t stride = score->stride;
    while (index < score->count) {
        const bool whole = index % STRETCH == 0 && !score->has_strays[index / STRETCH];
        const size_t span = MIN(STRETCH, score->count - index);
        const char *reference = score->reference + index * stride;
        if (whole && memcmp(values + index * stride, reference, (span - 1) * stride + size) == 0) {
            index += span;
        } else if (score->cells[index].strayed ||
                   memcmp(values + index * stride, reference, size) != 0) {
            break;
        } else {
            index++;
        }
    }
    return index;
}

void score_watch_updates(Score *score, Binary format)
{
    score->held_in = format_ieee(format.exponent_bits, format.fraction_bits);
}

static uint64_t bits_at(const Score *score, const char *array, size_t index)
{
    return word_get(score->type, array + index * score->stride, 0);
}

static long double value_at(const Score *score, const char *array, size_t index)
{
    return word_decode_exact(score->type, bits_at(score, array, index));
}

static bool has_moved(const Score *score, size_t index, double value)
{
    const double old = (double)value_at(score, score->before, index);
    return score->held_in.exponent_bits == 0 ||
           (value != old && value != word_round(&score->held_in, old));
}

void score_add(Score *score, const void *values)
{
    score->runs++;
    for (size_t i = 0; (i = next_of_note(score, values, i)) < score->count; i++) {
        score->has_strays[i / STRETCH] = true;
        const uint64_t bits = bits_at(score, values, i);
        update(&score->cells[i], score, bits, value_at(score, score->reference, i));
        score->cells[i].moved |= has_moved(score, i, word_decode(score->type, bits));
    }
}

static Reading read_element(const Score *score, size_t index)
{
    const Cell *cell = &score->cells[index];
    const long double reference = value_at(score, score->reference, index);
    const long double value =
        cell->strayed ? word_decode_exact(score->type, cell->farthest) : reference;
    return (Reading){index,
                     reference,
                     value,
                     distance_between(value, reference),
                     (double)reference + cell->mean,
                     score->runs > 1 ? cell->root / sqrt((double)score->runs - 1) : 0};
}

/* -log2 of a ratio, which might itself underflow; at most the type's width. */
static double bits_of(const Score *score, double error, double size)
{
    const double width = score->type->bits;
    return error == 0 ? width : fmin(log2(fabs(size)) - log2(error), width);
}

/* Significant bits if there were several runs, and else correct ones; at least 0. */
static double element_bits(const Score *score, const Reading *reading)
{
    if (isinf(reading->distance)) {
        return 0;
    }
    return fmax(score->runs > 1 ? bits_of(score, reading->deviation, reading->mean)
                                : bits_of(score, reading->distance, (double)reading->reference),
                0);
}

static void rank(Reading *worst, const Reading *reading)
{
    size_t place = SCORE_WORST;
    for (; place > 0 && reading->distance > worst[place - 1].distance; place--) {
        worst[place] = worst[place - 1];
    }
    worst[place] = *reading;
}

static void judge_element(Deviation *judged, const Score *score, const Reading *reading)
{
    const long double value = reading->value;
    const long double reference = reading->reference;
    if (!type_is_float(score->type)) {
        deviation_add_integer(judged, reading->index, value, reference);
        return;
    }
    deviation_add(judged, reading->index, value, reference);
    const long double old = value_at(score, score->before, reading->index);
    if (score->held_in.exponent_bits > 0 && old != 0 && old != reference) {
        deviation_add_update(judged, reference - old,
                             reading->distance > 0 && !score->cells[reading->index].moved);
    }
}

static void count_element(Totals *totals, const Score *score, const Reading *reading)
{
    judge_element(&totals->judged, score, reading);
    totals->differing += reading->distance > 0;
    totals->histogram[(size_t)element_bits(score, reading)]++;
    rank(totals->worst, reading);
    if (isinf(reading->distance)) {
        if (!totals->outcome || isinf(reading->value)) {
            totals->outcome = isnan(reading->value)   ? "nan"
                              : isinf(reading->value) ? "overflow"
                                                      : "finite";
        }
    } else if (isfinite(reading->reference)) {
        totals->mean = fmax(totals->mean, fabs(reading->mean));
        totals->deviation = fmax(totals->deviation, reading->deviation);
    }
}

/* With no tolerance, errors are normwise. */
static Totals total(const Score *score, const Tolerance *tolerance)
{
    Totals totals = {.judged = {.tolerance = *tolerance}};
    totals.judged.tolerance.normwise |= !tolerance_is_given(tolerance);
    for (size_t i = 0; (i = next_of_note(score, score->before, i)) < score->count; i++) {
        const Reading reading = read_element(score, i);
        count_element(&totals, score, &reading);
    }
    return totals;
}

Deviation score_deviation(const Score *score, const Tolerance *tolerance)
{
    return total(score, tolerance).judged;
}

double score_atol_needed(const Score *score, const Tolerance *tolerance, double share)
{
    const Tolerance scaled = {tolerance->relative * share, tolerance->absolute * share,
                              tolerance->normwise};
    const Deviation deviation = score_deviation(score, &scaled);
    return deviation_atol_needed(&deviation) / share;
}

/* Against a reference of zeros, any other result is all error. */
static long double norm_error_of(const Deviation *judged)
{
    return judged->largest_reference > 0 ? judged->largest_difference / judged->largest_reference
                                         : judged->largest_difference > 0;
}

static double norm_bits(const Score *score, const Totals *totals)
{
    return fmin((double)-log2l(norm_error_of(&totals->judged)), score->type->bits);
}

double score_norm_error(const Score *score)
{
    const Totals totals = total(score, &(Tolerance){0});
    const bool unreadable = !score->is_typed && totals.differing > 0;
    return totals.judged.not_finite > 0 || unreadable ? HUGE_VAL
                                                      : (double)norm_error_of(&totals.judged);
}

double score_error(const Score *score, const Tolerance *tolerance)
{
    if (!tolerance_is_given(tolerance)) {
        return score_norm_error(score);
    }
    const Deviation judged = score_deviation(score, tolerance);
    const double error = deviation_stagnates(&judged) ? 1 : (double)deviation_error(&judged);
    return deviation_is_within(&judged) ? fmin(error, tolerance->relative)
                                        : fmax(error, nextafter(tolerance->relative, HUGE_VAL));
}

static void set_value(json_t *object, const char *field, const Format *type, long double value)
{
    const int digits = type_is_float(type) ? 2 + type->bits * 30103 / 100000 : 20;
    char text[40];
    g_snprintf(text, sizeof text, "%.*Lg", digits, isnan(value) ? fabsl(value) : value);
    record_set_text(object, field, text);
}

static void record_elements(const Score *score, const Totals *totals, json_t *record)
{
    json_t *histogram = json_array();
    for (int bits = 0; bits <= score->type->bits; bits++) {
        json_array_append_new(histogram, json_integer((json_int_t)totals->histogram[bits]));
    }
    json_object_set_new(record, "histogram", histogram);
    json_t *worst = json_array();
    for (size_t i = 0; i < SCORE_WORST && totals->worst[i].distance > 0; i++) {
        json_t *entry = json_object();
        record_set_integer(entry, "index", (long long)totals->worst[i].index);
        set_value(entry, "reference", score->type, totals->worst[i].reference);
        set_value(entry, "value", score->type, totals->worst[i].value);
        record_set_number(entry, "bits", element_bits(score, &totals->worst[i]));
        json_array_append_new(worst, entry);
    }
    json_object_set_new(record, "worst", worst);
}

/*
 * Whatever their distribution, the largest of n independent deviations from a fixed reference is
 * above a share p of all of them, with a confidence of 1 - p^n.
 */
static void record_significance(const Score *score, const Totals *totals, json_t *record)
{
    const double bits = fmax(bits_of(score, totals->deviation, totals->mean), 0);
    const double bound = fmax(norm_bits(score, totals), 0);
    record_set_number(record, "significant_bits", bits);
    record_set_number(record, "significant_bits_bound", fmin(bound, bits));
    record_set_number(record, "probability", SCORE_PROBABILITY);
    record_set_number(record, "confidence", 1 - pow(SCORE_PROBABILITY, (double)score->runs));
}

void score_record(const Score *score, const Tolerance *tolerance, json_t *record)
{
    const Totals totals = total(score, tolerance);
    record_set_integer(record, "length", (long long)score->count);
    record_set_integer(record, "elements", (long long)totals.judged.count);
    record_set_integer(record, "differing", (long long)totals.differing);
    if (score->is_typed || totals.differing == 0) {
        deviation_record(&totals.judged, score->type->bits, record);
    }
    if (!score->is_typed) {
        return;
    }
    record_elements(score, &totals, record);
    if (totals.outcome) {
        record_set_text(record, "outcome", totals.outcome);
        record_set_integer(record, "nonfinite", (long long)totals.judged.not_finite);
        return;
    }
    /* These are normwise whatever the tolerance, as the significant bits are. */
    record_set_number(record, "bits", norm_bits(score, &totals));
    if (score->runs > 1) {
        record_significance(score, &totals, record);
    }
}
