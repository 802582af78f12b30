#include "report/plot.h"

#include <math.h>
#include <string.h>

#include "core/command.h"
#include "core/files.h"
#include "core/text.h"

enum {
    KEY_LINE_PIXELS = 18,
    MARGIN_PIXELS = 100,
    TEXT_LIMIT = 72,
    TIC_LIMIT = 9,
};

#define PIXELS_PER_INCH 96.0

static const char axis_letters[] = "xy";

/*
 * In single quotes gnuplot expands nothing: no backquotes, macros or escapes. The quote itself
 * becomes a typographic one, since its scanner misreads some doubled ones.
 */
static char *quote(const char *text)
{
    g_autofree char *line = text_one_line(text);
    g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), TEXT_LIMIT));
    g_autoptr(GString) safe = g_string_new(start);
    g_string_replace(safe, "'", "\u2019", 0);
    return g_strdup_printf("'%s'", safe->str);
}

Plot *plot_new(const char *name, const char *title, int width, int height)
{
    Plot *plot = g_new(Plot, 1);
    *plot = (Plot){
        .name = text_slug(name),
        .title = g_strdup(title),
        .width = width,
        .height = height,
        .settings = g_string_new(NULL),
        .items = g_ptr_array_new_with_free_func(g_free),
        .data = g_string_new(NULL),
        .pending = g_string_new(NULL),
        .least = {HUGE_VAL, HUGE_VAL},
    };
    g_autofree char *quoted = quote(title);
    plot_set(plot, "set title %s", quoted);
    plot_set(plot, "set lmargin 11");
    plot_set(plot, "set border 3 linecolor rgb '#555555'");
    plot_set(plot, "set tics nomirror out scale 0.6, 0");
    plot_set(plot, "set grid ytics linetype 1 linecolor rgb '#e4e4e4'");
    plot_set(plot, "set key outside right top vertical Left reverse samplen 1.5");
    return plot;
}

void plot_free(Plot *plot)
{
    g_free(plot->name);
    g_free(plot->title);
    g_string_free(plot->settings, TRUE);
    g_ptr_array_unref(plot->items);
    g_clear_pointer(&plot->svg, g_bytes_unref);
    g_clear_error(&plot->fault);
    g_string_free(plot->data, TRUE);
    g_string_free(plot->pending, TRUE);
    g_free(plot);
}

void plot_set(Plot *plot, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(plot->settings, format, arguments);
    va_end(arguments);
    g_string_append_c(plot->settings, '\n');
}

void plot_label(Plot *plot, Axis axis, const char *text)
{
    g_autofree char *quoted = quote(text);
    plot_set(plot, "set %clabel %s offset %s", axis_letters[axis], quoted,
             axis == AXIS_X ? "0, 0.4" : "1, 0");
}

void plot_tic(Plot *plot, Axis axis, double place, const char *text)
{
    /* A tic's text is a format string. */
    g_autofree char *quoted = quote(text);
    g_autoptr(GString) literal = g_string_new(quoted);
    g_string_replace(literal, "%", "%%", 0);
    plot_set(plot, "set %ctics add (%s %g)", axis_letters[axis], literal->str, place);
}

void plot_logarithmic(Plot *plot, Axis axis, int base)
{
    if (plot->greatest[axis] == 0) {
        return;
    }
    /* A margin keeps the outermost points off the border, and at least two tics in range. */
    const double scale = log(base);
    double first = log(plot->least[axis]) / scale - 0.35;
    double last = log(plot->greatest[axis]) / scale + 0.35;
    if (last - first < 2) {
        first = floor(first);
        last = ceil(last);
    }
    const char letter = axis_letters[axis];
    plot_set(plot, "set logscale %c %d", letter, base);
    plot_set(plot, "set %crange [%.6g:%.6g]", letter, pow(base, first), pow(base, last));

    g_autoptr(GString) tics = g_string_new(NULL);
    const int stride = 1 + (int)((last - first) / (axis == AXIS_X ? TIC_LIMIT - 1 : TIC_LIMIT + 3));
    for (int power = (int)ceil(first); power <= (int)floor(last); power += stride) {
        const double value = pow(base, power);
        Figure figure = text_count(value);
        if (axis == AXIS_X && base == 10 && value >= 1e3 && value < 1e9) {
            g_snprintf(figure.text, sizeof figure.text, value < 1e6 ? "%gk" : "%gM",
                       value / (value < 1e6 ? 1e3 : 1e6));
        } else if (value < 1 || value > 1e6) {
            g_snprintf(figure.text, sizeof figure.text, "%g", value);
        }
        g_autofree char *tic = g_strdup_printf("'%s' %.6g", figure.text, value);
        text_list_add(tics, tic);
    }
    plot_set(plot, "set %ctics (%s)", letter, tics->str);
}

void plot_point(Plot *plot, double x, double y)
{
    /* An axis needs room beyond its last point, and gnuplot has no word for infinity. */
    if (!(x > 0 && y > 0 && x < 1e300 && y < 1e300)) {
        return;
    }
    g_string_append_printf(plot->pending, "%.8g\t%.8g\n", x, y);
    const double values[] = {x, y};
    for (int axis = 0; axis < 2; axis++) {
        plot->least[axis] = fmin(plot->least[axis], values[axis]);
        plot->greatest[axis] = fmax(plot->greatest[axis], values[axis]);
    }
}

bool plot_series(Plot *plot, const char *description, const char *style)
{
    if (plot->pending->len == 0) {
        return false;
    }
    g_autofree char *comment = text_one_line(description);
    g_string_append_printf(plot->data, "# %s\n%s\n\n", comment, plot->pending->str);
    g_string_truncate(plot->pending, 0);
    g_ptr_array_add(plot->items,
                    g_strdup_printf("index %d using 1:2 with %s notitle", plot->blocks++, style));
    return true;
}

void plot_key(Plot *plot, const char *text, const char *style)
{
    g_autofree char *quoted = quote(text);
    g_ptr_array_add(plot->items, g_strdup_printf("NaN with %s title %s", style, quoted));
    plot->key_entries++;
}

static void append_command(GString *script, const Plot *plot)
{
    for (guint i = 0; i < plot->items->len; i++) {
        const char *item = plot->items->pdata[i];
        g_string_append(script, i > 0 ? ", \\\n     " : "plot ");
        if (g_str_has_prefix(item, "index")) {
            g_string_append_printf(script, "'%s.dat' ", plot->name);
        }
        g_string_append(script, item);
    }
    g_string_append(script, "\n\n");
}

bool plot_write(const Plot *plot, const char *folder, GError **error)
{
    const int height = MAX(plot->height, MARGIN_PIXELS + KEY_LINE_PIXELS * plot->key_entries);
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "# In this folder, `gnuplot %s.gp` writes the SVG and the PDF.\n",
                    plot->name);
    g_string_append_printf(
        script,
        "set encoding utf8\n"
        "set terminal svg size %d,%d noenhanced font 'Helvetica,12' background 'white'\n"
        "set output '%s.svg'\n%s",
        plot->width, height, plot->name, plot->settings->str);
    append_command(script, plot);
    g_string_append_printf(
        script,
        "set terminal pdfcairo size %.2fin,%.2fin noenhanced font 'Helvetica,13'\n"
        "set output '%s.pdf'\nreplot\nunset output\n",
        plot->width / PIXELS_PER_INCH, height / PIXELS_PER_INCH, plot->name);

    g_autofree char *script_name = g_strconcat(plot->name, ".gp", NULL);
    g_autofree char *data_name = g_strconcat(plot->name, ".dat", NULL);
    return files_write(folder, data_name, plot->data->str, plot->data->len, error) &&
           files_write(folder, script_name, script->str, script->len, error);
}

void plot_render(Plot *plot, const char *folder)
{
    g_autofree char *script = g_strconcat(plot->name, ".gp", NULL);
    g_autofree char *path = g_strconcat(folder, "/", plot->name, ".svg", NULL);
    const char *const command[] = {"gnuplot", "--default-settings", script, NULL};
    char *svg = NULL;
    size_t size = 0;
    if (command_run(command, folder, NULL, &plot->fault) &&
        g_file_get_contents(path, &svg, &size, &plot->fault)) {
        plot->svg = g_bytes_new_take(svg, size);
    }
}
