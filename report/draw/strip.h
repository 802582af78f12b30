/* A figure with a named line for each of many things, and symbols along it. */
#ifndef REPORT_DRAW_STRIP_H
#define REPORT_DRAW_STRIP_H

#include "report/draw/plot.h"

typedef struct {
    Plot *plot;
    GPtrArray *lines; /* their names, from the top down */
} Strip;

void strip_init(Strip *strip, Plot *plot);

/* Names the lines, and gives the plot the size that they need. */
void strip_clear(Strip *strip);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Strip, strip_clear)

/* The place of a line, which is added below the others if it is new. */
guint strip_line(Strip *strip, const char *line);

/* Adds a point to the plot's next series, moved from its line by a part of the gap to the next. */
bool strip_point(Strip *strip, const char *line, double shift, double value);

#endif
