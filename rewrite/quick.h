/*
 * Rounding in a few instructions an operation, for devices that have directed rounding and fast
 * subnormals. It gives what rounding.h defines, with one exception. A format with fewer bits but
 * the whole range of its type, as bf16 has in a float, fails on very large numbers: those raise the
 * alarm, and the launch must be done again the general way.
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

/* A double to the nearest float, as a double; and ADD to SQRT of those, by floats' instructions. */
StepId quick_to_float(Steps *steps, StepId number);
StepId quick_as_floats(Steps *steps, StepKind kind, const StepId operands[3]);

/* ADD to SQRT of floats in either type, rounded stochastically. It fills in the forms it needs. */
Forms quick_stochastic_float(Steps *steps, StepKind kind, Forms *operands[3], double least,
                             bool extreme);

/* ADD, SUBTRACT, MULTIPLY or FMA of doubles, rounded stochastically. */
StepId quick_stochastic_double(Steps *steps, StepKind kind, const StepId operands[3], bool extreme);

/* Whether any step leads to the alarm. */
bool quick_may_alarm(const Steps *steps);

void quick_start(Steps *steps);

/* Raises the alarm if it is due. `format` is that of floats. */
void quick_end(Steps *steps, Binary format);

#endif
