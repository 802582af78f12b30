/*
 * Each thread's random numbers, as steps. They depend on the seed, the epoch and the thread
 * alone, so a sample is repeatable however the threads are scheduled.
 *
 * The generator is a 32-bit linear congruential one, which costs one instruction. Each thread has
 * its own start and its own increment, which share SLOT_RANDOM.
 */
#ifndef REWRITE_RNG_H
#define REWRITE_RNG_H

#include "rewrite/steps.h"

void rng_seed(Steps *steps);

/* A U32 whose low bits are poor. */
StepId rng_word(Steps *steps);

/* An F64 between 0 and 1 that is neither, from a scrambled word. */
StepId rng_uniform(Steps *steps);

#endif
