#include "report/math/math.h"

#include <math.h>
#include <string.h>

#include "report/draw/strip.h"
#include "report/draw/style.h"
#include "report/math/reading.h"

/* Errors are drawn at a place from 1 up, which is wide where the differences matter. */
static const struct {
    double ulps;
    const char *label;
} marks[] = {{0, "0"}, {0.5, "0.5"}, {1, "1"},     {2, "2"},          {4, "4"},
             {8, "8"}, {100, "100"}, {1e4, "1e4"}, {1e6, "\u22651e6"}};

enum {
    MARKS = G_N_ELEMENTS(marks),
    FEW_FUNCTIONS = 12,
};

#define VISIBLY_WRONG_ULPS 0.501
#define HOPELESS_ULPS 1e5

static double place_of(double ulps)
{
    if (!(ulps > marks[1].ulps)) {
        return 1 + ulps / marks[1].ulps;
    }
    for (int i = 2; i < MARKS; i++) {
        if (ulps < marks[i].ulps) {
            return i + log(ulps / marks[i - 1].ulps) / log(marks[i].ulps / marks[i - 1].ulps);
        }
    }
    return MARKS;
}

static void set_error_axis(Plot *plot, Axis axis)
{
    const char letter = axis == AXIS_X ? 'x' : 'y';
    plot_label(plot, axis, "largest error (ulp)");
    const int last = (int)fmax(ceil(plot->greatest[axis]), 4);
    plot_set(plot, "set %crange [0.7:%d.3]", letter, last);
    plot_set(plot, "set %ctics ('' 0)", letter);
    for (int i = 0; i < last; i++) {
        plot_tic(plot, axis, i + 1, marks[i].label);
    }
}

/* A variant has the same look in every figure. The user's own take the looks that are left. */
static guint look_of(const Rows *rows, const char *variant)
{
    static const char *const known[] = {"default", "intrinsic", "wider",
                                        "libclc",  "llvm-libc", "fast-math",
                                        "builtin", "packed",    "builtin-fast"};
    guint look = G_N_ELEMENTS(known);
    for (guint i = 0; i < rows->variants->len; i++) {
        guint place = 0;
        while (place < G_N_ELEMENTS(known) && strcmp(known[place], rows->variants->pdata[i]) != 0) {
            place++;
        }
        if (strcmp(variant, rows->variants->pdata[i]) == 0) {
            return place < G_N_ELEMENTS(known) ? place : look;
        }
        look += place == G_N_ELEMENTS(known);
    }
    return look;
}

static Style marker_of(guint look, unsigned colour)
{
    static const int symbols[] = {7, 12, 4, 8, 10, 2, 1, 6, 14, 3, 9, 13, 5, 11};
    return style_points(symbols[look % G_N_ELEMENTS(symbols)], 0.9, colour);
}

/* Whether some implementation's error is between these. No format means any. */
static bool has_error(const Rows *rows, const char *name, const char *format, double above,
                      double below)
{
    FOR_EACH (const json_t, row, rows->rows) {
        const double ulps = record_number(row, "max_ulp");
        if (record_has(row, "name", name) && (!format || record_has(row, "format", format)) &&
            ulps > above && ulps < below) {
            return true;
        }
    }
    return false;
}

static bool is_ever_wrong(const Rows *rows, const char *name, const char *format)
{
    return has_error(rows, name, format, VISIBLY_WRONG_ULPS, HUGE_VAL);
}

static void draw_trade(Plot *plot, const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) formats = g_ptr_array_new();
    const bool telling =
        rows->names->len <= FEW_FUNCTIONS ||
        (is_ever_wrong(rows, name, NULL) && has_error(rows, name, NULL, -1, HOPELESS_ULPS));
    for (guint v = 0; telling && v < rows->variants->len; v++) {
        const char *variant = rows->variants->pdata[v];
        const guint look = look_of(rows, variant);
        bool drawn = false;
        FOR_EACH (char, format, rows->formats) {
            const json_t *row = rows_find(rows, name, format, variant);
            g_autofree char *description = g_strconcat(format, " ", variant, NULL);
            const double ulps = record_number(row, "max_ulp");
            if (plot_point(plot, record_number(row, "gops"), place_of(ulps))) {
                plot_number_column(plot, ulps);
            }
            if (plot_series(plot, description, marker_of(look, rows_colour(format)).text)) {
                drawn = true;
                g_ptr_array_add(formats, format);
            }
        }
        if (drawn) {
            plot_key(plot, variant, marker_of(look, STYLE_KEY_GREY).text);
        }
    }
    FOR_EACH (const char, format, rows->formats) {
        if (g_ptr_array_find(formats, format, NULL)) {
            plot_key(plot, format, style_of("lines linewidth 6", rows_colour(format)).text);
        }
    }
    plot->columns = "throughput (Gop/s), its height in the figure, largest error (ulp)";
    plot_log_axis(plot, AXIS_X, "throughput (Gop/s)", 10);
    set_error_axis(plot, AXIS_Y);
}

/* Linear near 1, and logarithmic far from it, as the groups of binades are. */
static double place_of_exponent(double exponent)
{
    const double size = fabs(exponent);
    return 100 + copysign(size <= 16 ? size : 16 + 2 * log2(size / 16), exponent);
}

static void add_binade_end(Plot *plot, double exponent, double ulps)
{
    plot->columns = "the place in the figure (two), log2 |x|, largest error (ulp)";
    if (plot_point(plot, place_of_exponent(exponent), place_of(ulps))) {
        plot_number_column(plot, exponent);
        plot_number_column(plot, ulps);
    }
}

static void draw_binades(Plot *plot, const Rows *rows, const char *name, const char *format)
{
    static const int tics[] = {-1024, -128, -16, -8, 0, 8, 16, 128, 1024};
    g_autofree char *label = g_strdup_printf("log2 |x|, in %s", format);
    const bool telling =
        is_ever_wrong(rows, name, rows->names->len > FEW_FUNCTIONS ? format : NULL);
    for (guint v = 0; telling && v < rows->variants->len; v++) {
        const char *variant = rows->variants->pdata[v];
        const json_t *row = rows_find(rows, name, format, variant);
        for (size_t i = 0; i < reading_group_count(row); i++) {
            const Binades group = reading_group(row, i);
            add_binade_end(plot, group.first, group.faulty ? HUGE_VAL : group.ulps);
            add_binade_end(plot, group.end, group.faulty ? HUGE_VAL : group.ulps);
        }
        const guint look = look_of(rows, variant);
        const Style style = style_line(look, look == 0 ? 3 : 1.5);
        plot_keyed_series(plot, variant, style.text);
    }
    plot_label(plot, AXIS_X, label);
    plot_set(plot, "set xrange [%g:%g]", plot->least[AXIS_X] - 0.5, plot->greatest[AXIS_X] + 0.5);
    plot_set(plot, "set xtics ('' 0)");
    const bool close = plot->greatest[AXIS_X] - plot->least[AXIS_X] < 12;
    for (int i = 0; i < (close ? 33 : (int)G_N_ELEMENTS(tics)); i++) {
        const int exponent = close ? i - 16 : tics[i];
        g_autofree char *text = g_strdup_printf("%d", exponent);
        if (abs(exponent) != 128 || strcmp(format, "f64") != 0) {
            plot_tic(plot, AXIS_X, place_of_exponent(exponent), text);
        }
    }
    set_error_axis(plot, AXIS_Y);
}

/* In f32, or else in the widest format that there is. */
static void draw_first_binades(Plot *plot, const Rows *rows, const char *name)
{
    const bool single = rows_index(rows->formats, "f32") < rows->formats->len;
    draw_binades(plot, rows, name, single ? "f32" : rows->formats->pdata[rows->formats->len - 1]);
}

static void draw_double_binades(Plot *plot, const Rows *rows, const char *name)
{
    if (rows_index(rows->formats, "f32") < rows->formats->len) {
        draw_binades(plot, rows, name, "f64");
    }
}

static void draw_overview(Plot *plot, const Rows *rows, const char *format)
{
    /* By look: those that often have the same error are moved apart. */
    static const double shifts[] = {0, -0.2, -0.15, 0, 0.2, 0.3, -0.3};
    g_auto(Strip) strip;
    strip_init(&strip, plot);
    plot->columns = "the place in the figure (two), the function, largest error (ulp)";
    for (guint v = 0; rows->names->len > 1 && v < rows->variants->len; v++) {
        const char *variant = rows->variants->pdata[v];
        const guint look = look_of(rows, variant);
        FOR_EACH (const char, name, rows->names) {
            const json_t *row = rows_find(rows, name, format, variant);
            const double ulps = record_number(row, "max_ulp");
            if (row && reading_is_whole(row) && is_ever_wrong(rows, name, NULL) &&
                strip_point(&strip, name, shifts[look % G_N_ELEMENTS(shifts)], place_of(ulps))) {
                plot_number_column(plot, ulps);
            }
        }
        const Style style = marker_of(look, style_nth_colour(look));
        plot_keyed_series(plot, variant, style.text);
    }
    set_error_axis(plot, AXIS_X);
}

static void draw_single(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    draw_overview(plot, rows, "f32");
}

static void draw_double(Plot *plot, const Rows *rows, const char *name G_GNUC_UNUSED)
{
    draw_overview(plot, rows, "f64");
}

const FigureKind math_figures[] = {
    {"math f32", "Error of the f32 math functions",
     "To the left is more accurate, and 0.5 is correct rounding; the scale is squeezed past 8. "
     "Functions that every implementation gets right are left out.",
     false, draw_single},
    {"math f64", "Error of the f64 math functions",
     "As for f32. These errors come from a search, so the true ones may lie further right.", false,
     draw_double},
    {"math", "Math functions: error against speed",
     "The best is at the lower right. The error is over all inputs, or the range that was asked "
     "for; the speed is on the range in the table. Of many functions, those that every "
     "implementation gets right, or none comes near, are only there.",
     true, draw_trade},
    {"binades", "Math functions: error by binade",
     "The largest error for each size of the first argument. Where a line climbs, that "
     "implementation stops being safe. A wrong NaN or infinity, or a flush, is drawn at the top. "
     "Both scales are squeezed towards their ends.",
     true, draw_first_binades},
    {"binades f64", "Math functions: error by binade in f64",
     "The search spends most of its time where the error is largest, so the rest are understated.",
     true, draw_double_binades},
    {0},
};
