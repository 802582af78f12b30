#include "report/math/math.h"

#include <math.h>

#include "core/statistics.h"
#include "report/math/reading.h"

enum {
    NAMED = 6
};

static void find_coverage(GString *text, const Rows *rows)
{
    double measured = 0;
    double exhaustive = 0;
    double documented = 0;
    double beyond = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH (const json_t, row, rows->rows) {
        if (!reading_is_whole(row)) {
            continue;
        }
        measured++;
        exhaustive += record_flag(row, "exhaustive");
        documented += !record_has(row, "documented", "");
        if (record_flag(row, "exceeds_documented") && ++beyond <= NAMED) {
            text_list_printf(names, "%s in %s (%s)", record_text(row, "name"),
                             record_text(row, "format"), record_text(row, "variant"));
        }
    }
    if (measured > 0) {
        g_string_printf(
            text, "Of %.0f implementations of math functions, %.0f were tried on every input.",
            measured, exhaustive);
    }
    if (beyond > 0) {
        g_string_append_printf(text,
                               " %.0f of %.0f went beyond the bound that CUDA documents: %s%s.",
                               beyond, documented, names->str, beyond > NAMED ? ", and more" : "");
    } else if (documented > 0) {
        g_string_append_printf(text, " All %.0f that have a documented bound kept it.", documented);
    }
}

/* Over the functions that are not exact anyway. */
static void compare_variant(GString *list, const Rows *rows, const char *variant)
{
    g_autoptr(GArray) speeds = g_array_new(FALSE, FALSE, sizeof(double));
    guint better = 0;
    for (guint i = 0; i < rows->names->len; i++) {
        const json_t *base = rows_find(rows, rows->names->pdata[i], "f32", "default");
        const json_t *row = rows_find(rows, rows->names->pdata[i], "f32", variant);
        const double speed = record_number(row, "gops") / record_number(base, "gops");
        if (speed > 0 && record_number(base, "max_ulp") > 0.5) {
            g_array_append_val(speeds, speed);
            better += reading_error_within(row, NULL) < reading_error_within(base, NULL);
        }
    }
    if (speeds->len > 0) {
        g_string_append_printf(
            list, "%s%s typically has %s times the speed, and is more accurate in %u of %u",
            list->len > 0 ? "; " : "", variant, text_figure(statistics_median(speeds)).text, better,
            speeds->len);
    }
}

static void find_alternatives(GString *text, const Rows *rows)
{
    static const char *const variants[] = {"intrinsic", "wider", "libclc", "llvm-libc"};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        compare_variant(list, rows, variants[i]);
    }
    if (list->len > 0) {
        g_string_printf(text, "Beside the default f32 functions, %s.", list->str);
    }
}

Finding *const math_findings[] = {find_coverage, find_alternatives, NULL};
