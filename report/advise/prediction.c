/*
 * Each operation costs the inverse of its measured rate, and the costs add up, since a format's
 * operations compete for one pipe or for the issue slots. docs/methods/advice.md gives the one
 * exception.
 */
#include "report/advise/prediction.h"

#include <math.h>
#include <string.h>

#include "formats/format.h"

/* Below this much of an operation's best rate, threads mostly wait for their own last result. */
#define SATURATED 0.5

typedef struct {
    const Rows *ops;
    double threads;
    bool has_own_pipe;
    double own_pipe; /* nanoseconds on that pipe... */
    double shared;   /* ...and on what every instruction needs */
    double sum;
    double largest;
    Prediction prediction;
} Tally;

/* Between points the rate is a power of the threads, and below the first in proportion to them. */
static double rate_from_sweep(const GPtrArray *sweep, double threads)
{
    guint above = 0;
    while (rows_threads(sweep->pdata[above]) < threads) {
        above++;
    }
    const json_t *high = sweep->pdata[above];
    const double rate = record_number(high, "gops");
    if (above == 0) {
        return rate * threads / rows_threads(high);
    }
    const json_t *low = sweep->pdata[above - 1];
    const double power =
        log(rate / record_number(low, "gops")) / log(rows_threads(high) / rows_threads(low));
    return isfinite(power) ? rate * pow(threads / rows_threads(high), power) : rate;
}

static int lanes_of(const json_t *row)
{
    return record_has(row, "variant", "packed") ? 2 : 1;
}

/* 10^9 results a second. */
static double rate_of(const Rows *ops, const json_t *row, double threads)
{
    const double best = record_number(row, "gops");
    if (threads == 0 || !row) {
        return best;
    }
    g_autoptr(GPtrArray) sweep = rows_sweep(
        ops, record_text(row, "name"), record_text(row, "format"), record_text(row, "variant"));
    if (sweep->len > 0 && threads <= rows_threads(sweep->pdata[sweep->len - 1])) {
        return rate_from_sweep(sweep, threads);
    }
    /* Little's law: each thread has one operation under way. */
    return fmin(best, lanes_of(row) * threads / record_number(row, "latency_ns"));
}

static bool is_one_instruction(const char *operation)
{
    static const char *const names[] = {"add", "mul", "fma", NULL};
    return g_strv_contains(names, operation);
}

static void add_cost(Tally *tally, const json_t *row, double count, double cost)
{
    const char *operation = record_text(row, "name");
    tally->sum += cost;
    if (!tally->has_own_pipe || !is_one_instruction(operation)) {
        tally->shared += cost;
        return;
    }
    /* f32 instructions can go at the rate of issue, so their cost is that of a slot. */
    const json_t *single = rows_find(tally->ops, operation, "f32", "default");
    tally->own_pipe += cost;
    tally->shared +=
        fmin(cost, count / lanes_of(row) / rate_of(tally->ops, single, tally->threads));
}

/*
 * Correct rounding has no worse case to miss. Otherwise the bounds that docs/formats.md and CUDA's
 * guide give lie up to 1.2 bits below what a sample of these operations finds.
 */
static double sure_bits_of(const json_t *row)
{
    const double bits = record_number(row, "bits");
    const double width = format_width(record_text(row, "format"));
    const bool is_rounded = !(record_number(row, "max_ulp") > 0.5) && bits < width + 0.5;
    return is_rounded ? bits : fmin(bits, width) - 1.25;
}

static void add_operation(Tally *tally, const char *operation, double count)
{
    Prediction *prediction = &tally->prediction;
    const json_t *row = rows_find(tally->ops, operation, prediction->format, prediction->variant);
    /* Only some operations have a finite form. */
    if (!row && strcmp(prediction->variant, "finite") == 0) {
        row = rows_find(tally->ops, operation, prediction->format, "default");
    }
    const double bits = record_number(row, "bits");
    if (!(record_number(row, "gops") > 0) || isnan(bits)) {
        prediction->missing = prediction->missing ? prediction->missing : operation;
        return;
    }
    const double rate = rate_of(tally->ops, row, tally->threads);
    add_cost(tally, row, count, count / rate);
    if (count / rate > tally->largest) {
        tally->largest = count / rate;
        prediction->limiting = operation;
        prediction->latency_bound = rate < SATURATED * record_number(row, "gops");
    }
    if (bits < prediction->bits) {
        prediction->bits = bits;
        prediction->weakest = operation;
    }
    prediction->sure_bits = fmin(prediction->sure_bits, sure_bits_of(row));
    prediction->emulated |= record_flag(row, "emulated");
}

/* The bits of a format that the device has instructions for, or 0. */
static int native_bits(const Rows *ops, const char *name)
{
    Format format;
    bool native = format_find(name, &format, NULL) && format_is_word(&format);
    for (guint i = 0; native && i < ops->rows->len; i++) {
        const json_t *row = ops->rows->pdata[i];
        native = !(record_has(row, "format", name) && record_flag(row, "emulated"));
    }
    return native ? format.bits : 0;
}

static bool run_fuses(const Rows *ops)
{
    return ops->rows->len == 0 || !*record_param(ops->rows->pdata[0], "fma");
}

/* Counts an operation with the share of the mix's c + a * b that falls to it. */
static void add_mix(Tally *tally, const json_t *mix, bool fuses)
{
    static const char *const fused[] = {"fma", NULL};
    static const char *const apart[] = {"add", "mul", NULL};
    const char *const *parts = fuses ? fused : apart;
    const double written = json_number_value(json_object_get(mix, PREDICTION_MUL_ADD));
    for (const char *const *part = parts; *part; part++) {
        const double count = written + json_number_value(json_object_get(mix, *part));
        if (count > 0) {
            add_operation(tally, *part, count);
        }
    }
    const char *operation = NULL;
    json_t *count = NULL;
    json_object_foreach ((json_t *)mix, operation, count) {
        if (strcmp(operation, PREDICTION_MUL_ADD) != 0 && !g_strv_contains(parts, operation) &&
            json_number_value(count) > 0) {
            add_operation(tally, operation, json_number_value(count));
        }
    }
}

Prediction prediction_make(const Rows *ops, const char *format, const char *variant,
                           const json_t *mix, double threads)
{
    const int bits = native_bits(ops, format);
    Tally tally = {ops, threads, .has_own_pipe = bits > 0 && bits < 16,
                   .prediction = {format, variant, .bits = HUGE_VAL, .sure_bits = HUGE_VAL}};
    add_mix(&tally, mix, bits > 0 && run_fuses(ops));

    Prediction prediction = tally.prediction;
    const bool known = !prediction.missing && prediction.limiting;
    prediction.nanoseconds = known ? fmax(tally.own_pipe, tally.shared) : (double)NAN;
    prediction.share = known ? tally.largest / tally.sum : (double)NAN;
    prediction.bits = known ? prediction.bits : (double)NAN;
    return prediction;
}
