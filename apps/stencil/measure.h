/* One record of a stencil: tuned, timed and judged, on one device or by all the ranks of a job. */
#ifndef APPS_STENCIL_MEASURE_H
#define APPS_STENCIL_MEASURE_H

#include "apps/stencil/candidates.h"

typedef struct {
    TuningGoal goal;        /* its size is that of one rank's even share */
    int size[STENCIL_AXES]; /* of the whole grid */
    GArray *first;          /* as candidates_first gives these two */
    bool settled;
    bool is_last; /* of its plan: it ends the ranks' transport */
} StencilJob;

/* The task's data is a StencilJob, and its program is that of generate_tools. Any helper is that of
 * its shadow_scheme. */
Measure stencil_measure;

#endif
