/* One row of the dense solve: its times, and what became of the problem. */
#ifndef APPS_LU_MEASURE_H
#define APPS_LU_MEASURE_H

#include "study/plan.h"

/* For a task whose data is an LuJob. */
bool lu_measure(Device *device, const Task *task, json_t *record, GError **error);

#endif
