#include <math.h>

#include "report/draw/style.h"
#include "report/patch/patch.h"

enum {
    OPEN_CIRCLE = 6,
    FULL_CIRCLE = 7,
    CROSS = 2,
};

/* The error at which a patch that leaves the answer as it was is drawn: a double's last bit. */
#define NO_ERROR 0x1p-53

static void draw_series(Plot *plot, const GPtrArray *candidates, const char *name, Style style)
{
    FOR_EACH (const json_t, candidate, candidates) {
        const double error = record_number(candidate, "rel_error");
        if (record_flag(candidate, "chosen") ? g_str_equal(name, "chosen")
                                             : record_has(candidate, "verdict", name)) {
            plot_point(plot, error == 0 ? NO_ERROR : error,
                       1 / record_number(candidate, "speedup"));
        }
    }
    plot_keyed_series(plot, name, style.text);
}

static void draw_tradeoff(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    const json_t *chosen = patch_chosen(rows);
    g_autoptr(GPtrArray) candidates = rows_in_order(rows, "patch", "candidate");
    draw_series(plot, candidates, "not met", style_points(CROSS, 1, STYLE_ALARM_RED));
    draw_series(plot, candidates, "not shown", style_points(OPEN_CIRCLE, 1, STYLE_KEY_GREY));
    draw_series(plot, candidates, "met", style_points(OPEN_CIRCLE, 1, style_nth_colour(0)));
    draw_series(plot, candidates, "chosen", style_points(FULL_CIRCLE, 1.5, style_nth_colour(0)));
    if (plot->blocks == 0) {
        return;
    }
    const double top = 1.1 * fmax(plot->greatest[AXIS_Y], 1);
    plot_point(plot, record_number(chosen, "tolerance"), 1e-9);
    plot_point(plot, record_number(chosen, "tolerance"), top);
    plot_keyed_series(plot, "tolerance",
                      style_of("lines linewidth 1.5 dashtype 2", STYLE_KEY_GREY).text);
    plot_set(plot, "set yrange [0:%g]", top);
    plot_label(plot, AXIS_Y,
               isnan(record_number(chosen, "seconds")) ? "time of the run (original = 1)"
                                                       : "time of the kernels (original = 1)");
    plot_log_axis(plot, AXIS_X, "relative error of the answer", 10);
}

const FigureKind patch_figures[] = {
    {"patch-tradeoff", "Time against error",
     "Each point is a patch that was built and run; lower is faster. One that leaves the answer as "
     "it was is drawn at 1e-16. One that fails by more than an error, as by a NaN, has no point.",
     false, draw_tradeoff},
    {0},
};
