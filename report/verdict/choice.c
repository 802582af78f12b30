#include "report/verdict/choice.h"

#include <math.h>

#include "report/front.h"

/* Differences smaller than these come from the clock and from the sample. */
#define SPEED_THAT_MATTERS 1.02
#define BITS_THAT_MATTER 0.5

/* An error this near the width of the exact value's interval may be only that width. */
#define NOISE_BITS 3

GPtrArray *verdict_rows(const Rows *rows, const char *name)
{
    GPtrArray *own = g_ptr_array_new();
    for (guint i = 0; i < rows->rows->len; i++) {
        json_t *row = rows->rows->pdata[i];
        if ((!name || record_has(row, "name", name)) && !record_has(row, "variant", "reference")) {
            g_ptr_array_add(own, row);
        }
    }
    return own;
}

double verdict_speed(const json_t *row)
{
    return fmax(fmax(record_number(row, "gops"), 1 / record_number(row, "seconds")), 0);
}

double verdict_bits(const json_t *row)
{
    return record_flag(row, "error_free") ? HUGE_VAL : fmax(record_number(row, "bits"), -1);
}

bool verdict_is_mixed(const json_t *row)
{
    json_t *types = json_object_get(row, "types");
    const char *type = NULL;
    json_t *format = NULL;
    bool mixed = false;
    json_object_foreach (types, type, format) {
        mixed = mixed || !record_has(types, type, record_text(row, "format"));
    }
    return mixed;
}

/* Of all its types together. */
static double width_of(const json_t *row)
{
    json_t *types = json_object_get(row, "types");
    double width = types ? 0 : rows_width(record_text(row, "format"));
    const char *type = NULL;
    json_t *format = NULL;
    json_object_foreach (types, type, format) {
        width += rows_width(record_text(types, type));
    }
    return width;
}

const json_t *verdict_choose(const GPtrArray *own)
{
    double fastest = 0;
    for (guint i = 0; i < own->len; i++) {
        if (record_flag(own->pdata[i], "tolerance_met")) {
            fastest = fmax(fastest, verdict_speed(own->pdata[i]));
        }
    }
    const json_t *chosen = NULL;
    for (guint i = 0; i < own->len; i++) {
        const json_t *row = own->pdata[i];
        if (record_flag(row, "tolerance_met") &&
            verdict_speed(row) * SPEED_THAT_MATTERS >= fastest &&
            (!chosen || width_of(row) < width_of(chosen) ||
             (width_of(row) == width_of(chosen) && verdict_speed(row) > verdict_speed(chosen)))) {
            chosen = row;
        }
    }
    return chosen;
}

const json_t *verdict_most_accurate(const GPtrArray *own)
{
    const json_t *best = NULL;
    for (guint i = 0; i < own->len; i++) {
        best = verdict_bits(own->pdata[i]) > verdict_bits(best) ? own->pdata[i] : best;
    }
    return best;
}

GPtrArray *verdict_front(const GPtrArray *own)
{
    return front_of(own, (Merit){verdict_speed, verdict_bits, BITS_THAT_MATTER, BITS_THAT_MATTER});
}

Figure verdict_error(const json_t *row, const char *error_field, const char *bits_field)
{
    const double error = record_number(row, error_field);
    const double bits = record_number(row, bits_field);
    Figure figure = {""};
    const double known = record_number(row, "exact_bits") - NOISE_BITS;
    if (error != 0 && bits > known) {
        g_snprintf(figure.text, sizeof figure.text, "<1e-%.0f", floor(known * log10(2)));
    } else if (error >= 0) {
        g_snprintf(figure.text, sizeof figure.text, error > 0 ? "%.1e" : "%.0f", error);
    } else if (bits > 0) {
        g_snprintf(figure.text, sizeof figure.text, "2^-%.0f", bits);
    } else if (bits == 0) {
        g_strlcpy(figure.text, "inf", sizeof figure.text);
    }
    return figure;
}

static const char *label_of(const json_t *row)
{
    const char *types = record_text(json_object_get(row, "params"), "types");
    return *types ? types : record_text(row, "format");
}

static double tolerance_of(const GPtrArray *own)
{
    double tolerance = (double)NAN;
    for (guint i = 0; i < own->len; i++) {
        tolerance = fmax(tolerance, record_number(own->pdata[i], "tolerance"));
    }
    return tolerance;
}

void verdict_state(GString *text, const GPtrArray *own)
{
    const double tolerance = tolerance_of(own);
    const json_t *chosen = verdict_choose(own);
    const json_t *shown = chosen ? chosen : verdict_most_accurate(own);
    if (isnan(tolerance)) {
        return;
    }
    if (!chosen && (verdict_bits(shown) <= 0 || verdict_bits(shown) >= -log2(tolerance))) {
        g_string_append_printf(
            text,
            verdict_bits(shown) > 0
                ? "Nothing is known to be within %g: some points could not be judged."
                : "Nothing is known to be within %g.",
            tolerance);
        return;
    }
    g_string_append_printf(
        text,
        chosen ? "The fastest within %g is %s in %s, with an error of %s"
               : "Nothing is within %g. The nearest is %s in %s, with an error of %s",
        tolerance, record_text(shown, "name"), label_of(shown),
        verdict_error(shown, "rel_error", "bits").text);
    if (chosen && record_number(chosen, "seconds") > 0) {
        g_string_append_printf(text, ", in %s ms", text_figure(1e3 / verdict_speed(chosen)).text);
    } else if (chosen && verdict_speed(chosen) > 0) {
        g_string_append_printf(text, ", at %s G/s", text_figure(verdict_speed(chosen)).text);
    }
    g_string_append_c(text, '.');
}
