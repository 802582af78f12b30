#include "report/strip.h"

#include <string.h>

#include "report/rows.h"

enum {
    LINE_PIXELS = 22,
    FRAME_PIXELS = 150,
    NAME_LIMIT = 52,
};

void strip_init(Strip *strip, Plot *plot)
{
    *strip = (Strip){plot, g_ptr_array_new_with_free_func(g_free)};
    plot->columns = "the value, its height in the figure, its line's name";
}

void strip_clear(Strip *strip)
{
    Plot *plot = strip->plot;
    size_t longest = 0;
    plot_set(plot, "set yrange [%u.6:0.4]", strip->lines->len);
    plot_set(plot, "set ytics scale 0 ('' 0)");
    plot_set(plot, "set grid xtics ytics linetype 1 linecolor rgb '#e4e4e4'");
    for (guint i = 0; i < strip->lines->len; i++) {
        plot_tic(plot, AXIS_Y, i + 1, strip->lines->pdata[i]);
        longest = MAX(longest, strlen(strip->lines->pdata[i]));
    }
    plot_set(plot, "set lmargin %zu", MIN(longest, NAME_LIMIT) + 3);
    plot->height = FRAME_PIXELS + LINE_PIXELS * (int)strip->lines->len;
    g_ptr_array_unref(strip->lines);
}

guint strip_line(Strip *strip, const char *line)
{
    const guint place = rows_index(strip->lines, line);
    if (place == strip->lines->len) {
        g_ptr_array_add(strip->lines, g_strdup(line));
    }
    return place;
}

bool strip_point(Strip *strip, const char *line, double shift, double value)
{
    if (!(value > 0) || !plot_point(strip->plot, value, strip_line(strip, line) + 1 + shift)) {
        return false;
    }
    plot_column(strip->plot, line);
    return true;
}
