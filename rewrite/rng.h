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

/* The seed's top bit, which for extreme numbers asks for the complement of each. */
#define RNG_MIRROR (UINT64_C(1) << 63)

void rng_seed(Steps *steps, bool extreme);

/* A U32 whose low bits are poor. */
StepId rng_word(Steps *steps);

/* An F64 between 0 and 1 that is neither, from a scrambled word. */
StepId rng_uniform(Steps *steps);

/*
 * Those two for stochastic rounding. A result that is near a representable number nearly always
 * rounds to it, so a few samples can all miss one rounding that decides an answer. Extreme numbers
 * are from the lowest and the highest 1/32 of the range. Of a run and its mirror image, one then
 * rounds each result up and the other down, unless rounding to nearest errs by under 1/32 ulp.
 */
StepId rng_rounding_word(Steps *steps, bool extreme);
StepId rng_rounding_uniform(Steps *steps, bool extreme);

#endif
