#include "report/draw/strip.h"

#include <string.h>

#include "report/rows.h"

enum {
    LINE_PIXELS = 20,
    TITLE_PIXELS = 40,
    FRAME_PIXELS = 130,
    LETTER_PIXELS = 9,
    SYMBOL_PIXELS = 30, /* in the key */
    NAME_LIMIT = 52,
    LINES_IN_VIEW = 20, /* with more, the scale is at the top too */

    /* It is as narrow as its names allow, so that a phone shows all of it. */
    LEAST_WIDTH = 560,
    UNNAMED_WIDTH = 305,
};

void strip_init(Strip *strip, Plot *plot)
{
    *strip = (Strip){plot, g_ptr_array_new_with_free_func(g_free)};
    plot->columns = "the value, its height in the figure, its line's name";
}

/* Returns the letters of the longest. */
static int name_lines(const Strip *strip)
{
    size_t longest = 0;
    plot_set(strip->plot, "set yrange [%u.6:0.4]", strip->lines->len);
    plot_set(strip->plot, "set ytics scale 0 ('' 0)");
    for (guint i = 0; i < strip->lines->len; i++) {
        plot_tic(strip->plot, AXIS_Y, i + 1, strip->lines->pdata[i]);
        longest = MAX(longest, strlen(strip->lines->pdata[i]));
    }
    return (int)MIN(longest, NAME_LIMIT);
}

/* The key goes under the title, since beside a tall figure it would leave a column empty. */
void strip_clear(Strip *strip)
{
    Plot *plot = strip->plot;
    const int letters = name_lines(strip);
    plot->width = MAX(LEAST_WIDTH, UNNAMED_WIDTH + LETTER_PIXELS * letters);
    const int key_columns =
        MAX(plot->width / (SYMBOL_PIXELS + LETTER_PIXELS * plot->key_letters), 1);
    const int key_rows = (plot->key_entries + key_columns - 1) / key_columns;
    const bool tall = strip->lines->len > LINES_IN_VIEW;
    plot->height = FRAME_PIXELS + LINE_PIXELS * ((int)strip->lines->len + key_rows + tall);

    plot_set(plot, "set grid xtics ytics linetype 1 linecolor rgb '#e4e4e4'");
    plot_set(plot, "set key at screen 0.5, %.3f center top vertical maxrows %d",
             1 - (double)TITLE_PIXELS / plot->height, key_rows);
    plot_set(plot, "set lmargin %d", letters + 3);
    plot_set(plot, "set tmargin at screen %.3f",
             1 - (TITLE_PIXELS + LINE_PIXELS * (key_rows + tall + 0.5)) / plot->height);
    if (tall) {
        plot_repeat_tics_above(plot);
    }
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
