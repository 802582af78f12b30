#include "report/draw/style.h"

#include <string.h>

enum {
    ASTERISK = 3,
    FILLED_CIRCLE = 7,
};

Style style_of(const char *kind, unsigned colour)
{
    Style style;
    g_snprintf(style.text, sizeof style.text, "%s linecolor rgb '#%06x'", kind, colour);
    return style;
}

/* Only the default is filled, so a variant on top of it hides nothing. */
int style_symbol(const char *variant)
{
    static const struct {
        const char *variant;
        int symbol;
    } symbols[] = {
        {"default", FILLED_CIRCLE}, {"packed", 8},   {"fast", 12}, {"ieee", 4}, {"finite", 6},
        {"host-mpfr", 10},          {"host-gmp", 14}};
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (strcmp(variant, symbols[i].variant) == 0) {
            return symbols[i].symbol;
        }
    }
    return ASTERISK;
}

Style style_points(int symbol, double size, unsigned colour)
{
    char kind[64];
    g_snprintf(kind, sizeof kind, "points pointtype %d pointsize %g linewidth 1.5", symbol, size);
    return style_of(kind, colour);
}

Style style_marker(const char *variant, unsigned colour, double size)
{
    return style_points(style_symbol(variant), size, colour);
}

/* Paul Tol's "vibrant" scheme, and black. */
unsigned style_nth_colour(guint index)
{
    static const unsigned colours[] = {0x0077bb, 0xee7733, 0x009988, 0xee3377,
                                       0x33bbee, 0xcc3311, 0x000000, 0x999999};
    return colours[index % G_N_ELEMENTS(colours)];
}

Style style_line(guint index, double width)
{
    char kind[64];
    g_snprintf(kind, sizeof kind, "lines linewidth %g dashtype %d", width,
               index < 5 ? 1 : 2 + (index > 7));
    return style_of(kind, style_nth_colour(index));
}

Style style_nth(const char *kind, guint index)
{
    static const int symbols[] = {6, 4, 8, 12, 10, 14, 1, 2};
    char whole[80];
    g_snprintf(whole, sizeof whole, "%s pointtype %d pointsize 0.9 linewidth 1.5", kind,
               symbols[index % G_N_ELEMENTS(symbols)]);
    return style_of(whole, style_nth_colour(index));
}
