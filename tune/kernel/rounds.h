/* The rounds of `fpmap tune`: a check that the kernel compiles, its reference, and the search. */
#ifndef TUNE_KERNEL_ROUNDS_H
#define TUNE_KERNEL_ROUNDS_H

#include "study/execute.h"
#include "tune/kernel/tuning.h"

#define TUNER_FORMATS "f16,bf16,f32,ff,f64,dd"

/* `budget` is in seconds, from now. A round that has begun is finished. */
bool tuner_run(Tuning *tuning, const Execution *execution, double budget, GError **error);

/* That of a record of this tuning. */
Assignment tuner_assignment(const Tuning *tuning, const json_t *row);

#endif
