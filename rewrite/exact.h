/* An operation's result before any rounding, as steps: its nearest double, and what that lacks. */
#ifndef REWRITE_EXACT_H
#define REWRITE_EXACT_H

#include "rewrite/steps.h"

/*
 * high + low * unit. `low` has the right sign and about 53 bits, and is zero beside a `high` that
 * is not finite. It has a unit of its own because near the least double it would underflow.
 */
typedef struct {
    StepId high;
    StepId low;  /* none for zero */
    StepId unit; /* none for one */
} Unrounded;

/* ADD to SQRT, of floats or of doubles. */
Unrounded exact_operation(Steps *steps, StepKind kind, const StepId operands[3]);

/* Of two doubles. */
Unrounded exact_sum(Steps *steps, StepId a, StepId b);

/* What `sum`, which is a + b rounded in any direction, lacks. */
StepId exact_sum_error(Steps *steps, StepId sum, StepId a, StepId b);

/* low * unit, as a double. */
StepId exact_excess(Steps *steps, Unrounded value);

#endif
