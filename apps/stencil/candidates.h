/* Which layouts are worth trying, and which have won before. It needs no open device. */
#ifndef APPS_STENCIL_CANDIDATES_H
#define APPS_STENCIL_CANDIDATES_H

#include "apps/stencil/problem.h"

/* What one search is for. */
typedef struct {
    const StencilProblem *problem;
    Scheme scheme;
    bool fused; /* two steps a pass or more, or else one */
    const DeviceInfo *device;
    int size[STENCIL_AXES];
} TuningGoal;

/* The Layouts to begin with. `settled` is whether they were chosen or have won, and need no search.
 */
GArray *candidates_first(const TuningGoal *goal, bool *settled);

/* Those with one choice changed by one notch, as far as the device allows. */
GArray *candidates_near(const TuningGoal *goal, const Layout *layout);

/* Keeps the winners for candidates_first. A cache that cannot be written only costs time. */
void candidates_remember(const TuningGoal *goal, const GArray *winners);

#endif
