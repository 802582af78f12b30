/* The sample variance: by one pass, by two, and by Welford's method; each in order, and by a tree.
 */
#ifndef COMPOSITE_VARIANCE_H
#define COMPOSITE_VARIANCE_H

#include "composite/reduction.h"

/* Ends with NULL. */
extern const char *const variance_variants[];

/* For a NULL series, on synthetic numbers. A series and its exact variance outlive the plan. */
void variance_plan(Plan *plan, const Settings *settings, const Series *series, mpq_srcptr truth,
                   const DeviceInfo *device);

#endif
