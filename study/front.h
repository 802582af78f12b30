/* The Pareto front: the records that no other beats in both speed and accuracy. */
#ifndef STUDY_FRONT_H
#define STUDY_FRONT_H

#include "core/fault.h"
#include "core/record.h"

typedef struct {
    double (*speed)(const json_t *row); /* a row that has none above 0 is left out */
    double (*bits)(const json_t *row);
    double step;  /* the fewest more bits that are worth a slower row */
    double least; /* the fewest bits of a row on the front */
} Merit;

/* From the fastest on. The records are borrowed. */
GPtrArray *front_of(const GPtrArray *records, Merit merit);

#endif
