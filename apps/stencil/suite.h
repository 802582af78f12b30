/* The stencil suite, and the plan of `fpmap stencil`. */
#ifndef APPS_STENCIL_SUITE_H
#define APPS_STENCIL_SUITE_H

#include "apps/stencil/problem.h"
#include "study/suite.h"

extern const Suite stencil_suite;

/* Each chosen format to store in, with each format to compute in that holds all its values. */
GArray *stencil_precisions(const Settings *settings);

/* Adds a task for each variant. The problem must outlive the plan. */
void stencil_plan(Plan *plan, const StencilProblem *problem, const GArray *precisions,
                  const DeviceInfo *device);

#endif
