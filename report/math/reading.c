#include "report/math/reading.h"

#include <math.h>

#include "formats/encoding.h"
#include "formats/function.h"

size_t reading_group_count(const json_t *row)
{
    return json_array_size(json_object_get(row, "binades"));
}

Binades reading_group(const json_t *row, size_t index)
{
    const json_t *group = json_array_get(json_object_get(row, "binades"), index);
    double fields[5];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const json_t *field = json_array_get(group, i);
        fields[i] = json_is_number(field) ? json_number_value(field) : (double)NAN;
    }
    return (Binades){fields[0], fields[1], fields[2], fields[3], fields[4] != 0};
}

bool reading_is_at(const json_t *row)
{
    return !record_has(json_object_get(row, "params"), "at", "");
}

bool reading_is_whole(const json_t *row)
{
    return record_has(row, "status", "ok") && !reading_is_at(row);
}

double reading_faults(const json_t *row, const char *kind)
{
    return fmax(record_number(json_object_get(json_object_get(row, "faults"), kind), "count"), 0);
}

/* The groups tell no signs and no y apart, so this may overstate the error. */
static double error_of_groups(const json_t *row, Range range)
{
    Format format;
    const bool known = format_find(record_text(row, "format"), &format, NULL);
    const double with_zero = known ? (double)format_least_exponent(&format) : (double)NAN;
    /* An end may round into the next group. */
    const double slack = known ? 1 + ldexp(1, -format.bits) : 2;
    const double least = log2(fmax(fmax(range.low, -range.high), 0));
    const double greatest = log2(fmax(-range.low, range.high) * slack);
    double error = reading_group_count(row) > 0 ? 0 : HUGE_VAL;
    for (size_t i = 0; i < reading_group_count(row); i++) {
        const Binades group = reading_group(row, i);
        if (group.end > least && (group.first <= greatest || group.first == with_zero)) {
            error = group.faulty || isnan(group.ulps) ? HUGE_VAL : fmax(error, group.ulps);
        }
    }
    return error;
}

double reading_error_within(const json_t *row, const Range *ranges)
{
    const double faults = reading_faults(row, "nan") + reading_faults(row, "infinity") +
                          reading_faults(row, "flushed");
    const double error = faults > 0 ? HUGE_VAL : record_number(row, "max_ulp");
    const char *text = record_param(row, "range");
    Range own[2] = {{-HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, HUGE_VAL}};
    if (!ranges || isnan(error)) {
        return error;
    }
    bool covered = !*text || range_parse(text, own, NULL);
    const Function *function = function_find(record_text(row, "name"));
    for (int i = 0; i < (function ? function->arity : 2); i++) {
        covered = covered && own[i].low <= ranges[i].low && own[i].high >= ranges[i].high;
    }
    /* A search has spent little time away from its worst places, and is no guide to a part. */
    const bool narrowed =
        record_flag(row, "exhaustive") && isfinite(ranges[0].low) && isfinite(ranges[0].high);
    return covered ? fmin(error, narrowed ? error_of_groups(row, ranges[0]) : error) : (double)NAN;
}

static const json_t *fault_input(const json_t *row, const char *kind)
{
    return json_object_get(json_object_get(json_object_get(row, "faults"), kind), "input");
}

/* The ends of a range are rounded to the format, as they are for a measurement. */
static bool lies_within(const json_t *row, const json_t *input, const Range *ranges)
{
    Format format;
    bool within = format_find(record_text(row, "format"), &format, NULL);
    for (size_t i = 0; within && i < MIN(json_array_size(input), 2); i++) {
        const char *text = json_string_value(json_array_get(input, i));
        const double x = g_ascii_strtod(text ? text : "nan", NULL);
        within =
            !(x < word_round(&format, ranges[i].low)) && !(x > word_round(&format, ranges[i].high));
    }
    return within;
}

/*
 * Against the published worst cases of glibc's and CUDA's f64 functions, a long search finds at
 * least 80% of the error. A shorter one misses more of whatever lies above correct rounding.
 */
double reading_with_margin(const json_t *row, double ulps)
{
    if (!record_flag(row, "lower_bound")) {
        return ulps;
    }
    /* With only 2^32 inputs to look among, a short search does as well as a long one elsewhere. */
    const Function *function = function_find(record_text(row, "name"));
    const bool few = function && function->arity == 1 && !record_has(row, "format", "f64");
    const double effort = record_number(row, "inputs") * (few ? 4096 : 1);
    const double missed = effort >= 1e9 ? 0 : effort >= 1e7 ? 0.3 : effort >= 3e5 ? 2.5 : 4;
    return 1.25 * fmax(ulps, 0.5) + missed * fmax(ulps - 0.5, 0);
}

bool reading_fails_within(const json_t *row, const Range *ranges, double ulps)
{
    const json_t *inputs[] = {
        record_number(row, "max_ulp") > ulps ? json_object_get(row, "worst_input") : NULL,
        fault_input(row, "nan"), fault_input(row, "infinity"), fault_input(row, "flushed")};
    bool fails = !ranges && reading_error_within(row, NULL) > ulps;
    for (size_t i = 0; ranges && i < G_N_ELEMENTS(inputs); i++) {
        fails = fails || (inputs[i] && lies_within(row, inputs[i], ranges));
    }
    return fails;
}

Figure reading_ulps(double ulps)
{
    Figure figure = text_figure(ulps);
    if (ulps > 0 && ulps < 1000) {
        g_snprintf(figure.text, sizeof figure.text, "%.4f", fmax(ceil(ulps * 1e4 - 1e-7), 1) / 1e4);
    } else if (ulps > 0 && ulps < 1e7) {
        figure = text_count(ceil(ulps));
    }
    return figure;
}

static void append_power(GString *text, double exponent)
{
    if (exponent >= -4 && exponent <= 16) {
        g_string_append_printf(text, "%g", exp2(exponent));
    } else {
        g_string_append_printf(text, "2^%g", exponent);
    }
}

char *reading_safe_range(const json_t *row, double ulps, bool absolute)
{
    const size_t count = reading_group_count(row);
    size_t best_first = 0;
    size_t best_length = 0;
    double best_reach = 0;
    for (size_t i = 0, length = 0; i < count; i++) {
        const Binades group = reading_group(row, i);
        length = !group.faulty &&
                         reading_with_margin(row, absolute ? group.absolute : group.ulps) <= ulps
                     ? length + 1
                     : 0;
        /* Binades near 1 count for the most. */
        const double reach =
            length > 0 ? asinh(group.end / 8) - asinh(reading_group(row, i + 1 - length).first / 8)
                       : 0;
        if (reach > best_reach) {
            best_first = i + 1 - length;
            best_length = length;
            best_reach = reach;
        }
    }
    if (best_length == 0 || best_length == count) {
        return g_strdup(count == 0 ? "" : best_length == 0 ? "no binade" : "all x");
    }
    GString *text = g_string_new(NULL);
    if (best_first > 0) {
        append_power(text, reading_group(row, best_first).first);
        g_string_append(text, " <= ");
    }
    g_string_append(text, "|x|");
    if (best_first + best_length < count) {
        g_string_append(text, " < ");
        append_power(text, reading_group(row, best_first + best_length - 1).end);
    }
    return g_string_free(text, FALSE);
}
