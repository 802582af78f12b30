/* One row of the math suite: an implementation of a function in a format, and its inputs. */
#ifndef MICRO_MATH_ROW_H
#define MICRO_MATH_ROW_H

#include "micro/math/domain.h"
#include "micro/math/scan.h"
#include "micro/shape.h"
#include "study/settings.h"

typedef enum {
    DEPTH_QUICK,
    DEPTH_STANDARD,
    DEPTH_LONG,
    DEPTH_LONGEST,
} Depth;

typedef struct {
    const Function *function;
    Format format;
    const Settings *settings;
    Depth depth;
    Domain domains[2]; /* that error is measured over; one argument has only 0 for its y */
    Range timed[2];    /* that speed is */
    Bound bound;

    const Program *subject;
    const Program *screen;
    bool fitted; /* the screen has no wider function, and needs MPFR's polynomials */
    int lanes;
    const Shape *shapes;

    const char *at[2]; /* as typed, for a row that looks at one input */
} MathRow;

#endif
