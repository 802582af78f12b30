#include <math.h>

#include "report/draw/strip.h"
#include "report/draw/style.h"
#include "report/exec/exec.h"

enum {
    MOST_OUTPUTS = 24
};

/* The names of the last outputs that some mode moves, since a program's results come at its end. */
static GPtrArray *list_moved(const Rows *rows)
{
    g_autoptr(GPtrArray) outputs = exec_records(rows, "output");
    g_autoptr(json_t) moved = json_object();
    FOR_EACH (const json_t, output, outputs) {
        record_set_flag(moved, record_param(output, "output"),
                        record_number(output, "rel_error") > 0);
    }
    GPtrArray *names = g_ptr_array_new();
    FOR_EACH (const json_t, output, outputs) {
        const char *name = record_param(output, "output");
        if (json_object_del(moved, name) == 0) {
            g_ptr_array_add(names, (char *)name);
        }
    }
    return g_ptr_array_remove_range(names, 0, names->len - MIN(names->len, MOST_OUTPUTS));
}

static void draw_tolerance(Plot *plot, const char *key, double tolerance, Axis along, double from,
                           double to)
{
    for (int i = 0; i < 2; i++) {
        const double place = i == 0 ? from : to;
        plot_point(plot, along == AXIS_X ? place : tolerance, along == AXIS_X ? tolerance : place);
    }
    plot_keyed_series(plot, key, style_of("lines linewidth 1.5 dashtype 2", STYLE_KEY_GREY).text);
}

static void draw_errors(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) names = list_moved(rows);
    g_autoptr(GPtrArray) summaries = exec_records(rows, "summary");
    if (names->len == 0 || summaries->len == 0) {
        return;
    }
    g_auto(Strip) strip;
    strip_init(&strip, plot);
    FOR_EACH (const char, line, names) {
        strip_line(&strip, line);
    }
    for (guint i = 0; i < summaries->len; i++) {
        const char *mode = record_param(summaries->pdata[i], "mode");
        g_autoptr(GPtrArray) outputs = exec_outputs(rows, mode);
        FOR_EACH (const json_t, output, outputs) {
            const char *line = record_param(output, "output");
            if (rows_index(names, line) < names->len) {
                strip_point(&strip, line, 0, record_number(output, "rel_error"));
            }
        }
        plot_keyed_series(plot, mode, style_nth("points", i).text);
    }
    draw_tolerance(plot, "tolerance", record_number(summaries->pdata[0], "tolerance"), AXIS_Y, 0.5,
                   names->len + 0.5);
    plot_log_axis(plot, AXIS_X, "relative error", 10);
}

static void draw_culprits(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    const json_t *blame = exec_record(rows, "blame");
    const json_t *culprits = json_object_get(json_object_get(blame, "kernels"), "culprits");
    for (guint i = 0; i < MIN(json_array_size(culprits), 8); i++) {
        const json_t *culprit = json_array_get(culprits, i);
        g_autofree char *whole = g_utf8_make_valid(record_text(culprit, "name"), -1);
        g_autofree char *brief = g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), 40));
        plot_point(plot, fmax(100 * record_number(culprit, "time_share"), 1e-9),
                   record_number(culprit, "rel_error"));
        plot_keyed_series(plot, brief, style_nth("points", i).text);
    }
    if (plot->blocks > 0) {
        draw_tolerance(plot, "aimed at", record_number(blame, "tolerance"), AXIS_X, 1e-9, 100);
        plot_label(plot, AXIS_X, "share of the kernel time (%)");
        plot_set(plot, "set xrange [-2:102]");
        plot_log_axis(plot, AXIS_Y, "relative error of the answer", 10);
    }
}

const FigureKind exec_figures[] = {
    {"exec-errors", "How far each output moves",
     "Against the unmodified run. An output that a mode leaves as it was has no point.", false,
     draw_errors},
    {"exec-blame", "Kernels that need their precision",
     "The answer's error with the mode in one kernel alone. Those to the left are cheap to keep as "
     "they are.",
     false, draw_culprits},
    {0},
};
