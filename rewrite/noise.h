/*
 * Monte Carlo arithmetic at a virtual precision of t bits, as steps. A number x becomes
 * x + 2^(e - t + 1) u, where e is its exponent and u is uniform from -1/2 to 1/2.
 */
#ifndef REWRITE_NOISE_H
#define REWRITE_NOISE_H

#include "rewrite/exact.h"

/* A float or a double, disturbed and rounded to its own type. */
StepId noise_operand(Steps *steps, int precision, StepId number);

/* ADD to SQRT of operands that are disturbed and are not rounded after. */
Unrounded noise_operation(Steps *steps, int precision, StepKind kind, const StepId operands[3]);

/* With `unless_exact`, one that t bits hold is left alone. */
Unrounded noise_result(Steps *steps, int precision, Unrounded value, bool unless_exact);

#endif
