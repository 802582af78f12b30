/*
 * The search for large errors where there are too many inputs to try. What it does follows from the
 * seed and the depth alone, so two runs on one kind of device agree.
 */
#ifndef MICRO_MATH_SEARCH_H
#define MICRO_MATH_SEARCH_H

#include "micro/math/errors.h"

bool search_errors(Errors *errors, Scanner *scanner, GError **error);

#endif
