/* Signs that a kernel uses the math library's functions in double. */
#ifndef REWRITE_FUNCTIONS_H
#define REWRITE_FUNCTIONS_H

#include "rewrite/graph.h"

/*
 * Whether a site on doubles is one that OpenCL need not round correctly on floats: a function, a
 * division or a square root.
 */
bool functions_include(const Site *site);

/* Whether there is any such site. */
bool functions_are_called(const Graph *graph);

/* Whether there is what an inlined function is made of: a polynomial, or a hardware estimate. */
bool functions_seem_inlined(const Graph *graph);

#endif
