/* A row's chains as a timed loop: its operands, its bound, and how it is checked. */
#ifndef MICRO_OPS_TIMED_H
#define MICRO_OPS_TIMED_H

#include "micro/loop.h"
#include "study/plan.h"

/* The task's data is a Row. */
Loop timed_loop(const Task *task, const DeviceInfo *device);

#endif
