/* One record of cg: finding where the solver stops, timing it, and judging what it found. */
#ifndef APPS_CG_MEASURE_H
#define APPS_CG_MEASURE_H

#include "apps/cg/shape.h"

/* A task's data. */
typedef struct {
    Precision precision;
    CgShape shape;
    const System *system; /* or NULL, for the stencil... */
    int side;             /* ...on a cube of this side */
    double tolerance;
    bool in_sweep;
} CgJob;

Measure cg_measure;

#endif
