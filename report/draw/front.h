/* A Pareto front in a figure. */
#ifndef REPORT_DRAW_FRONT_H
#define REPORT_DRAW_FRONT_H

#include "core/record.h"
#include "report/draw/plot.h"

/* A logarithmic axis has no place for a result with no correct bits, so it stands at 1. */
double front_place(const json_t *row);

/* Draws the points added so far as a front, and later gives it the key's last entry. */
bool front_draw(Plot *plot);
void front_key(Plot *plot);

#endif
