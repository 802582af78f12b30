/* The errors that the CUDA C++ Programming Guide 13.0 gives for its functions. */
#ifndef MICRO_MATH_DOCUMENTED_H
#define MICRO_MATH_DOCUMENTED_H

#include "micro/math/row.h"

/* With no limit, if the guide has none for that variant. */
Bound documented_bound(const Function *function, const Format *format, const char *variant);

/* In words, or NULL for no limit. */
char *documented_describe(const Bound *bound);

#endif
