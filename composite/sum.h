/* Sums and dot products: in order, by a tree, by atomics, compensated, and exact. */
#ifndef COMPOSITE_SUM_H
#define COMPOSITE_SUM_H

#include "composite/reduction.h"

/* Ends with NULL. */
extern const char *const sum_variants[];

/* Adds the tasks on synthetic terms, with a sum's sweep over size. */
void sum_plan(Plan *plan, const Settings *settings, bool dot, const DeviceInfo *device);

/* Adds those on a user's series, whose exact sum is `truth`. Both outlive the plan. */
void sum_plan_series(Plan *plan, const Settings *settings, const Series *series, mpq_srcptr truth,
                     const DeviceInfo *device);

#endif
