#include <string.h>

#include "report/draw/front.h"
#include "report/draw/style.h"
#include "report/ops/ops.h"
#include "report/ops/pareto.h"

#define GROUP_WIDTH 0.84

static const char throughput_label[] = "throughput (Gop/s)";

static Style bar_style(const char *format)
{
    return style_of("boxes fillstyle solid noborder", rows_colour(format));
}

static void add_bar_points(Plot *plot, const Rows *rows, guint place, const char *variant,
                           const char *field)
{
    const double offset = GROUP_WIDTH * ((place + 0.5) / rows->formats->len - 0.5);
    for (guint i = 0; i < rows->names->len; i++) {
        const json_t *row =
            rows_find(rows, rows->names->pdata[i], rows->formats->pdata[place], variant);
        if (plot_point(plot, i + 1 + offset, record_number(row, field))) {
            plot_column(plot, rows->names->pdata[i]);
        }
    }
}

/* White inside, to show on a dark bar; or the format's colour, if there is no bar to tell it. */
static bool draw_variant(Plot *plot, const Rows *rows, guint place, const char *variant,
                         const char *field)
{
    const char *format = rows->formats->pdata[place];
    const bool has_bars = rows_index(rows->variants, "default") < rows->variants->len;
    g_autofree char *description = g_strconcat(format, " ", variant, NULL);
    g_autofree char *filled =
        g_strdup_printf("points pointtype %d pointsize 0.8", style_symbol(variant) + 1);
    add_bar_points(plot, rows, place, variant, field);
    plot_series(plot, description,
                style_of(filled, has_bars ? 0xffffff : rows_colour(format)).text);
    add_bar_points(plot, rows, place, variant, field);
    return plot_series(plot, description, style_marker(variant, STYLE_KEY_GREY, 0.8).text);
}

/* A group for each operation, a bar for each format, and a symbol over it for each variant. */
static void draw_bars(Plot *plot, const Rows *rows, const char *field, const char *label)
{
    for (guint place = 0; place < rows->formats->len; place++) {
        const char *format = rows->formats->pdata[place];
        add_bar_points(plot, rows, place, "default", field);
        plot_series(plot, format, bar_style(format).text);
        plot_key(plot, format, bar_style(format).text);
    }
    FOR_EACH (const char, variant, rows->variants) {
        bool drawn = false;
        for (guint place = 0; strcmp(variant, "default") != 0 && place < rows->formats->len;
             place++) {
            drawn |= draw_variant(plot, rows, place, variant, field);
        }
        if (drawn) {
            plot_key(plot, variant, style_marker(variant, STYLE_KEY_GREY, 0.8).text);
        }
    }
    plot_set(plot, "set boxwidth %g", 0.92 * GROUP_WIDTH / MAX(rows->formats->len, 1));
    plot_set(plot, "set xrange [0.5:%u.5]", rows->names->len);
    plot_set(plot, "set xtics scale 0 ('' 0)");
    for (guint i = 0; i < rows->names->len; i++) {
        plot_tic(plot, AXIS_X, i + 1, rows->names->pdata[i]);
    }
    plot->columns = "the place of the bar, its value, the operation";
    plot_label(plot, AXIS_X, "operation");
    plot_log_axis(plot, AXIS_Y, label, 10);
}

static void draw_throughput(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    draw_bars(plot, rows, "gops", throughput_label);
}

static void draw_latency(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    draw_bars(plot, rows, "latency_ns", "latency (ns)");
}

static void add_tradeoff_point(Plot *plot, const json_t *row)
{
    plot_point(plot, front_place(row), rows_gops(row));
}

static void draw_tradeoff(Plot *plot, const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) front = pareto_front(rows, name);
    for (guint i = 0; i < front->len; i++) {
        add_tradeoff_point(plot, front->pdata[i]);
    }
    const bool has_front = front_draw(plot);

    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    const char *keyed = "";
    g_autoptr(GPtrArray) own = rows_with(rows->rows, "name", name);
    g_autoptr(GPtrArray) measured = rows_with(own, "status", "ok");
    FOR_EACH (const json_t, row, measured) {
        const char *format = record_text(row, "format");
        const char *variant = record_text(row, "variant");
        g_autofree char *description = g_strconcat(format, " ", variant, NULL);
        add_tradeoff_point(plot, row);
        plot_series(plot, description, style_marker(variant, rows_colour(format), 1).text);
        if (strcmp(format, keyed) != 0) {
            keyed = format;
            plot_key(plot, format, style_marker("default", rows_colour(format), 1).text);
        }
        if (strcmp(variant, "default") != 0 && rows_index(variants, variant) == variants->len) {
            g_ptr_array_add(variants, (char *)variant);
        }
    }
    for (guint i = 0; i < variants->len; i++) {
        plot_key(plot, variants->pdata[i],
                 style_marker(variants->pdata[i], STYLE_KEY_GREY, 1).text);
    }
    if (has_front) {
        front_key(plot);
    }
    plot_log_axis(plot, AXIS_X, "accuracy (correct bits)", 2);
    plot_log_axis(plot, AXIS_Y, throughput_label, 10);
}

/* A line for each format: its default, or the first variant that was measured without it. */
static void draw_threads(Plot *plot, const Rows *rows, const char *name)
{
    /* Formats often lie on one line, and different symbols show them all. */
    static const int symbols[] = {8, 10, 6, 4, 12};
    const char *drawn = "";
    FOR_EACH (const json_t, row, rows->rows) {
        const char *format = record_text(row, "format");
        const char *variant = record_text(row, "variant");
        if (!record_has(row, "name", name) || strcmp(format, drawn) == 0) {
            continue;
        }
        g_autoptr(GPtrArray) sweep = rows_sweep(rows, name, format, variant);
        for (guint k = 0; k < sweep->len; k++) {
            plot_point(plot, rows_threads(sweep->pdata[k]), record_number(sweep->pdata[k], "gops"));
        }
        char kind[64];
        g_snprintf(kind, sizeof kind, "linespoints linewidth 2 pointsize 0.7 pointtype %d",
                   symbols[rows_index(rows->formats, format) % G_N_ELEMENTS(symbols)]);
        const Style style = style_of(kind, rows_colour(format));
        g_autofree char *text =
            g_strjoin(" ", format, strcmp(variant, "default") == 0 ? NULL : variant, NULL);
        if (plot_keyed_series(plot, text, style.text)) {
            drawn = format;
        }
    }
    plot_log_axis(plot, AXIS_X, "threads (one dependent chain each)", 10);
    plot_log_axis(plot, AXIS_Y, throughput_label, 10);
}

const FigureKind ops_figures[] = {
    {"tradeoff", "Speed against accuracy",
     "Up and to the right is better. Find the bits that you need, and the grey line, the Pareto "
     "front, gives the best speed that the device offers for them. Bits are the worst seen over "
     "ordinary and cancelling operands; a row with none stands at 1.",
     true, draw_tradeoff},
    {"throughput", "Throughput",
     "Results a second on the whole device, on a logarithmic scale; an fma is one result and a "
     "packed pair two. A bar is what a format gives unasked, and the symbols are its variants.",
     false, draw_throughput},
    {"latency", "Latency",
     "The time of one operation that has to wait for the one before it. Lower is better. The "
     "tables give it in cycles too.",
     false, draw_latency},
    {"threads", "Throughput against threads",
     "Find the number of threads that your program has. Where the lines still rise, latency "
     "decides which format is fastest; where they are flat, throughput does.",
     true, draw_threads},
    {0},
};
