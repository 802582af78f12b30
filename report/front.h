/* The Pareto front: the records that no other beats in both speed and accuracy. */
#ifndef REPORT_FRONT_H
#define REPORT_FRONT_H

#include "core/record.h"
#include "report/plot.h"

typedef struct {
    double (*speed)(const json_t *row); /* a row that has none above 0 is left out */
    double (*bits)(const json_t *row);
    double step;  /* the fewest more bits that are worth a slower row */
    double least; /* the fewest bits of a row on the front */
} Merit;

/* From the fastest on. The records are borrowed. */
GPtrArray *front_of(const GPtrArray *records, Merit merit);

/* A logarithmic axis has no place for a result with no correct bits, so it stands at 1. */
double front_place(const json_t *row);

/* Draws the points added so far as a front, and later gives it the key's last entry. */
bool front_draw(Plot *plot);
void front_key(Plot *plot);

#endif
