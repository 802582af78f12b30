/*
 * The definition of rounding that both rewriters follow, as steps. Those that take a format
 * give an F64.
 *
 * A format is as IEEE 754 would have it: with subnormals, signed zeros, infinities and NaN.
 */
#ifndef REWRITE_ROUNDING_H
#define REWRITE_ROUNDING_H

#include <math.h>

#include "rewrite/exact.h"
#include "rewrite/type.h"

static inline Binary binary_of(StepType type)
{
    const Format *format = type == STEP_F32 ? TYPE(F32) : TYPE(F64);
    return (Binary){format->exponent_bits, format->bits - 1};
}

/* Of its largest numbers. That of its least normal one is 1 less this. */
static inline int binary_top_exponent(Binary format)
{
    return (1 << (format.exponent_bits - 1)) - 1;
}

static inline double binary_least_normal(Binary format)
{
    return ldexp(1, 1 - binary_top_exponent(format));
}

/* With ties to even. */
StepId rounding_nearest(Steps *steps, Binary format, Unrounded value);

/* To a neighbour, with a chance that falls in a line from 1 at it to 0 at the other. */
StepId rounding_stochastic(Steps *steps, Binary format, Unrounded value, bool extreme);

/* A number of the format to the next above or below, with equal chances. Zero stays. */
StepId rounding_updown(Steps *steps, Binary format, StepId number);

/* The same for a float or a double in its own format, which takes only its bits. */
StepId rounding_updown_native(Steps *steps, StepId number);

/*
 * Stochastic rounding of a function's result, whose error is not known. One whose fraction ends in
 * a half of zeros is taken as exact, as exp2(3) is. Any other moves a place up or down half the
 * time.
 */
StepId rounding_unless_short(Steps *steps, StepId number);

/* A float or a double below `least` to the zero of its sign. */
StepId rounding_flush(Steps *steps, StepId number, double least);

#endif
