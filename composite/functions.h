/* The composite suite's pointwise workloads: undo, series, horner and mix. */
#ifndef COMPOSITE_FUNCTIONS_H
#define COMPOSITE_FUNCTIONS_H

#include "study/workload.h"

/* Adds those that the settings select, in one format. */
void functions_plan(Plan *plan, const Precision *precision, const DeviceInfo *device);

#endif
