#include <math.h>

#include "report/draw/front.h"
#include "report/draw/style.h"
#include "report/stencil/stencil.h"
#include "report/tune/candidates.h"

static bool is_mixed(const json_t *row)
{
    return json_object_get(json_object_get(row, "params"), "accum") != NULL;
}

static unsigned colour_of(const json_t *row)
{
    return rows_colour(record_text(row, "format"));
}

static Style symbol_of(bool fused, bool mixed, unsigned colour)
{
    return style_points((fused ? 9 : 7) - mixed, 1.1, colour);
}

static void draw_tradeoff(Plot *plot, const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) own = candidates_of(rows, name);
    const json_t *last = NULL;
    bool any_fused = false;
    bool any_mixed = false;
    FOR_EACH (const json_t, row, own) {
        const bool fused = record_has(row, "variant", "fused");
        if (candidate_bits(row) >= 0) {
            plot_point(plot, front_place(row), record_number(row, "gcells"));
        }
        if (!plot_series(plot, record_text(row, "id"),
                         symbol_of(fused, is_mixed(row), colour_of(row)).text)) {
            continue;
        }
        if (!record_has(last, "format", record_text(row, "format"))) {
            plot_key(plot, record_text(row, "format"),
                     symbol_of(false, false, colour_of(row)).text);
        }
        any_fused = any_fused || fused;
        any_mixed = any_mixed || is_mixed(row);
        last = row;
    }
    if (any_fused) {
        plot_key(plot, "fused", symbol_of(true, false, STYLE_KEY_GREY).text);
    }
    if (any_mixed) {
        plot_key(plot, "wider arithmetic", symbol_of(false, true, STYLE_KEY_GREY).text);
    }
    plot_log_axis(plot, AXIS_X, "accuracy after the last step (correct bits)", 2);
    plot_log_axis(plot, AXIS_Y, "speed (Gcell/s)", 10);
}

/* A precision's variants have the same bits, so each has one line, under its best speed. */
static void draw_growth(Plot *plot, const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) own = candidates_of(rows, name);
    for (guint i = 0; i < own->len;) {
        const json_t *best = own->pdata[i];
        g_autofree char *precision = stencil_precision_of(best);
        for (i++; i < own->len &&
                  json_equal(json_object_get(own->pdata[i], "params"),
                             json_object_get(best, "params")) &&
                  record_has(own->pdata[i], "format", record_text(best, "format"));
             i++) {
            best = record_number(own->pdata[i], "gcells") > fmax(record_number(best, "gcells"), 0)
                       ? own->pdata[i]
                       : best;
        }
        const json_t *curve = json_object_get(best, "bits_by_step");
        const double width = format_width(record_text(best, "format"));
        for (size_t k = 0; k < json_array_size(curve); k++) {
            const json_t *point = json_array_get(curve, k);
            const double bits = json_number_value(json_array_get(point, 1));
            plot_point(plot, json_number_value(json_array_get(point, 0)),
                       bits > 0 ? exp2(width - bits) : 0);
        }
        const Style style = style_of(
            is_mixed(best) ? "lines linewidth 2 dashtype 2" : "lines linewidth 2", colour_of(best));
        g_autofree char *label =
            g_strdup_printf("%s: %s", precision, text_figure(record_number(best, "gcells")).text);
        plot_keyed_series(plot, label, style.text);
    }
    plot_set(plot, "set key title 'Gcell/s at best'");
    plot_set(plot, "set ylabel offset -1, 0");
    plot_log_axis(plot, AXIS_X, "steps", 10);
    plot_log_axis(plot, AXIS_Y, "error (in roundings of the stored format)", 2);
}

const FigureKind stencil_figures[] = {
    {"stencil", "Stencils: speed against accuracy",
     "Higher is faster, and further right is more accurate. Fusing steps changes no bit, so a "
     "triangle is in line with its dot.",
     true, draw_tradeoff},
    {"stencil steps", "Stencils: error over the steps",
     "Each error is in units of 2^-N, where the stored format has N bits, so that all fit one "
     "figure. The key has each one's best speed.",
     true, draw_growth},
    {0},
};
