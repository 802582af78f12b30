/* Inputs that chance would never draw, and where implementations tend to go wrong. */
#ifndef MICRO_MATH_HARD_CASES_H
#define MICRO_MATH_HARD_CASES_H

#include "micro/math/row.h"

/*
 * An array of Points: the edges of the format and of the domain, the ties of rounding to whole
 * numbers, the neighbours of the zeros and poles that MPFR finds, multiples of y, and the
 * surroundings of where the result overflows or underflows.
 */
GArray *hard_cases_of(const MathRow *row);

#endif
