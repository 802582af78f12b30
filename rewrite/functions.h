/* Signs that a kernel uses the math library's functions in double. */
#ifndef REWRITE_FUNCTIONS_H
#define REWRITE_FUNCTIONS_H

#include "rewrite/graph.h"

/* Rounding to this many is an error of up to 4 ulps of a float, which OpenCL allows sin or tan. */
enum {
    COARSE_FRACTION_BITS = 20
};

/*
 * The bits of fraction that a site on doubles keeps when functions keep `bits`, or 0 for all.
 * OpenCL need not round a float's division or square root correctly either, but keeps them close.
 */
int functions_coarse_bits(const Site *site, int bits);

/* Whether there is any such site. */
bool functions_are_called(const Graph *graph);

/* Whether it is what an inlined function is made of: a polynomial, or a hardware estimate. */
bool functions_seem_inlined(const Site *site);

#endif
