/* How series look. A format has one colour throughout, and a variant one symbol. */
#ifndef REPORT_DRAW_STYLE_H
#define REPORT_DRAW_STYLE_H

#include <glib.h>

enum {
    STYLE_KEY_GREY = 0x444444,
    STYLE_ALARM_RED = 0xcc3311,
};

typedef struct {
    char text[112];
} Style;

/* gnuplot's words for a kind of series, in a colour. */
Style style_of(const char *kind, unsigned colour);

/* gnuplot's point type. The type after an open one is the same shape, filled. */
int style_symbol(const char *variant);

Style style_points(int symbol, double size, unsigned colour);
Style style_marker(const char *variant, unsigned colour, double size);

/* For series that are not formats: each has its own colour and its own open symbol. */
Style style_nth(const char *kind, guint index);
unsigned style_nth_colour(guint index);

/* The same for lines. Later ones are dashed, to show on top of the first. */
Style style_line(guint index, double width);

#endif
