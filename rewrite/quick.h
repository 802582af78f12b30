/*
 * Rounding in about ten instructions an operation, for devices that have directed
 * rounding and fast subnormals. It gives what rounding.h defines, except for very large numbers:
 * those raise the alarm, and the launch must be done again the general way.
 */
#ifndef REWRITE_QUICK_H
#define REWRITE_QUICK_H

#include "rewrite/rounding.h"

/* A value in the forms that have been needed so far. */
typedef struct {
    StepId plain;   /* of the kernel's own type */
    StepId wide;    /* as a double */
    StepId scaled;  /* that times 2^-896, which takes a float's subnormals to a double's */
    bool in_format; /* the mode's format holds it */
    double least;   /* it is zero, or at least this large */
} Forms;

enum {
    QUICK_SPARE_BITS = 2 /* of fraction, that the first two need beyond the format's */
};

StepId quick_nearest(Steps *steps, Binary format, StepId number);

/* ADD to SQRT, of numbers in the format. */
StepId quick_operation(Steps *steps, Binary format, StepKind kind, const StepId operands[3]);

/* ADD to SQRT, rounded stochastically to a float. It fills in the forms that it needs. */
Forms quick_stochastic(Steps *steps, StepKind kind, Forms *operands[3], double least);

/* Whether any step before `end` leads to the alarm. */
bool quick_may_alarm(const Steps *steps, StepId end);

void quick_start(Steps *steps);

/* Raises the alarm if it is due. `format` is that of floats, or NULL for stochastic rounding. */
void quick_end(Steps *steps, const Binary *format);

#endif
