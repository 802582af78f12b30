/* The two programs of a row: the implementation's own, and the screen of its results. */
#ifndef MICRO_MATH_KERNELS_H
#define MICRO_MATH_KERNELS_H

#include "micro/math/implementation.h"
#include "micro/math/row.h"

const Shape *kernels_timed_shapes(const Implementation *implementation, const MathRow *row,
                                  Target target);

Program *kernels_subject(const Implementation *implementation, const MathRow *row, Target target);

/*
 * Rows share their screens, which never have the run's compile modes: this finds the row's among
 * `programs`, or adds it. `wide` is the call that gives the truth, or NULL for a fitted screen.
 */
Program *kernels_screen(GPtrArray *programs, const MathRow *row, const char *wide, Target target);

#endif
