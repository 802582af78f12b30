#include <math.h>

#include "core/text.h"
#include "report/ops/ops.h"
#include "report/ops/pareto.h"

/* Rates within this of each other are called the same. */
#define SAME_WITHIN 1.05

static void append_label(GString *text, const json_t *row)
{
    const bool plain = record_has(row, "variant", "default");
    g_string_append_printf(text, "%s%s%s", plain ? "" : record_text(row, "variant"),
                           plain ? "" : " ", record_text(row, "format"));
}

/* "2.00 times faster than f32", or without the other's name, "2.00 times faster". */
static void append_comparison(GString *text, const json_t *row, const json_t *other,
                              const char *name)
{
    const double ratio = rows_gops(row) / rows_gops(other);
    const bool same = ratio < SAME_WITHIN && 1 / ratio < SAME_WITHIN;
    if (same) {
        g_string_append(text, "as fast");
    } else {
        g_string_append_printf(text, "%s times %s", text_figure(fmax(ratio, 1 / ratio)).text,
                               ratio > 1 ? "faster" : "slower");
    }
    if (name) {
        g_string_append_printf(text, " %s %s", same ? "as" : "than", name);
    }
}

static bool are_timed(const json_t *row, const json_t *other)
{
    return rows_gops(row) > 0 && rows_gops(other) > 0;
}

/* The operation that stands for the rest. */
static const char *leading_name(const Rows *rows)
{
    return rows_index(rows->names, "mul") < rows->names->len ? "mul" : rows->names->pdata[0];
}

static void find_front(GString *text, const Rows *rows)
{
    const char *name = leading_name(rows);
    g_autoptr(GPtrArray) front = pareto_front(rows, name);
    for (guint i = 0; i < front->len; i++) {
        const json_t *row = front->pdata[i];
        if (i == 0) {
            g_string_append_printf(text, "The fastest %s is ", name);
            append_label(text, row);
            g_string_append_printf(text, ", at %s Gop/s with %.0f correct bits.",
                                   text_figure(rows_gops(row)).text, rows_bits(row));
            continue;
        }
        g_string_append(text, i == 1 ? " For more bits the best choices are " : ", ");
        append_label(text, row);
        g_string_append_printf(text, " (%.0f bits, %s Gop/s)%s", rows_bits(row),
                               text_figure(rows_gops(row)).text, i + 1 == front->len ? "." : "");
    }
}

/* "dd is 20 times slower than f64 at add and 7 times slower at mul", and the bits of each. */
static bool compare_formats(GString *text, const Rows *rows, const char *format, const char *base)
{
    static const char *const compared[] = {"add", "mul", "div"};
    double bits[2] = {HUGE_VAL, HUGE_VAL};
    const gsize start = text->len;
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        const json_t *row = rows_find(rows, compared[i], format, "default");
        const json_t *other = rows_find(rows, compared[i], base, "default");
        if (are_timed(row, other)) {
            const bool first = text->len == start;
            g_string_append_printf(text, "%s%s", first ? format : "", first ? " is " : ", ");
            append_comparison(text, row, other, first ? base : NULL);
            g_string_append_printf(text, " at %s", compared[i]);
            bits[0] = fmin(bits[0], rows_bits(row));
            bits[1] = fmin(bits[1], rows_bits(other));
        }
    }
    if (text->len > start) {
        g_string_append_printf(text, ", for %.0f bits against %.0f.", bits[0], bits[1]);
    }
    return text->len > start;
}

static void find_double(GString *text, const Rows *rows)
{
    compare_formats(text, rows, "f64", "f32");
}

static void find_float_float(GString *text, const Rows *rows)
{
    if (compare_formats(text, rows, "ff", "f64")) {
        g_string_append(text, " It has only f32's range.");
    }
}

static void find_double_double(GString *text, const Rows *rows)
{
    compare_formats(text, rows, "dd", "f64");
}

static void find_packing(GString *text, const Rows *rows)
{
    const char *name = leading_name(rows);
    const json_t *single = rows_find(rows, name, "f32", "default");
    const json_t *scalar = rows_find(rows, name, "f16", "default");
    const json_t *packed = rows_find(rows, name, "f16", "packed");
    if (are_timed(scalar, single) && are_timed(packed, single)) {
        g_string_append_printf(text, "One number at a time, f16 %s is ", name);
        append_comparison(text, scalar, single, "f32");
        g_string_append(text, "; packed in pairs it is ");
        append_comparison(text, packed, single, NULL);
        g_string_append_c(text, '.');
    }
}

/* The fast variant that gains the most speed, and the one that loses the most bits. */
static void find_shortcuts(GString *text, const Rows *rows)
{
    const json_t *chosen[2][2] = {{NULL}};
    double best[2] = {SAME_WITHIN, 4};
    FOR_EACH (const json_t, row, rows->rows) {
        const json_t *plain =
            rows_find(rows, record_text(row, "name"), record_text(row, "format"), "default");
        const double scores[2] = {rows_gops(row) / rows_gops(plain),
                                  rows_bits(plain) - rows_bits(row)};
        for (int k = 0; k < 2 && record_has(row, "variant", "fast") && are_timed(row, plain); k++) {
            if (scores[k] > best[k]) {
                best[k] = scores[k];
                chosen[k][0] = row;
                chosen[k][1] = plain;
            }
        }
    }
    for (int k = 0; k < 2; k++) {
        const json_t *row = chosen[k][0];
        if (row && (k == 0 || row != chosen[0][0])) {
            g_string_append_printf(text, "The fast %s %s is ", record_text(row, "format"),
                                   record_text(row, "name"));
            append_comparison(text, row, chosen[k][1], "the default");
            g_string_append_printf(text, ", and keeps %.1f bits of %.1f at worst. ", rows_bits(row),
                                   rows_bits(chosen[k][1]));
        }
    }
}

static void find_host(GString *text, const Rows *rows)
{
    const char *name = leading_name(rows);
    FOR_EACH (const char, format, rows->formats) {
        const json_t *device = rows_find(rows, name, format, "default");
        const json_t *host = rows_find(rows, name, format, "host-mpfr");
        if (!are_timed(device, host)) {
            continue;
        }
        if (text->len == 0) {
            g_string_append_printf(text, "Beside MPFR on the host's %s cores, ",
                                   text_count(record_number(host, "host_cores")).text);
        } else {
            g_string_append(text, ", ");
        }
        g_string_append_printf(text, "%s %s is ", format, name);
        append_comparison(text, device, host, NULL);
    }
    g_string_append(text, text->len > 0 ? "." : "");
}

static void find_threads(GString *text, const Rows *rows)
{
    const char *name = leading_name(rows);
    const char *format = rows_find(rows, name, "f32", "default") ? "f32" : rows->formats->pdata[0];
    g_autoptr(GPtrArray) sweep = rows_sweep(rows, name, format, "default");
    if (sweep->len < 2) {
        return;
    }
    const double full = rows_gops(sweep->pdata[sweep->len - 1]);
    guint enough = 0;
    while (rows_gops(sweep->pdata[enough]) < full / 2) {
        enough++;
    }
    g_string_append_printf(text,
                           "With one chain a thread, %s %s first passes half of the full device's "
                           "rate at %s threads; with %s it has %s%% of it.",
                           format, name, text_count(rows_threads(sweep->pdata[enough])).text,
                           text_count(rows_threads(sweep->pdata[0])).text,
                           text_figure(100 * rows_gops(sweep->pdata[0]) / full).text);
}

static void find_peak(GString *text, const Rows *rows)
{
    const char *name = leading_name(rows);
    size_t throttled = 0;
    g_autoptr(GString) shares = g_string_new(NULL);
    FOR_EACH (const json_t, row, rows->rows) {
        throttled += record_flag(row, "throttled");
        if (record_has(row, "name", name) && record_number(row, "peak_fraction") > 0) {
            text_list_printf(shares, "%.1f%% in ", 100 * record_number(row, "peak_fraction"));
            append_label(shares, row);
        }
    }
    if (shares->len > 0) {
        g_string_printf(text, "Of the hardware's bound at the measured clock, %s reaches %s.", name,
                        shares->str);
    } else {
        g_string_printf(text, "The peak is unknown: fpmap has no hardware bound for %s here.",
                        name);
    }
    if (throttled > 0) {
        g_string_append_printf(text, " The clock was below the rated one in %zu of %u rows.",
                               throttled, rows->rows->len);
    }
}

static void find_emulation(GString *text, const Rows *rows)
{
    const char *name = leading_name(rows);
    for (guint i = 0; i < rows->formats->len; i++) {
        if (record_flag(rows_find(rows, name, rows->formats->pdata[i], "default"), "emulated")) {
            text_list_add(text, rows->formats->pdata[i]);
        }
    }
    if (text->len > 0) {
        g_string_prepend(text, "Emulated on this device, in a wider format: ");
        g_string_append_c(text, '.');
    }
}

Finding *const ops_findings[] = {
    find_front,     find_double,    find_float_float, find_double_double, find_packing, find_peak,
    find_emulation, find_shortcuts, find_host,        find_threads,       NULL,
};
