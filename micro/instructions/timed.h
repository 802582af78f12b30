/* An instruction's chains as a timed loop: its operands, its bound, and how it is checked. */
#ifndef MICRO_INSTRUCTIONS_TIMED_H
#define MICRO_INSTRUCTIONS_TIMED_H

#include "micro/loop.h"
#include "study/plan.h"

/* The task's data is an InstructionRow. */
Loop timed_instruction_loop(const Task *task, const DeviceInfo *device);

/* The mix of one step, without its link; NULL if that is unknown. */
json_t *timed_step_code(const Loop *loop);

#endif
