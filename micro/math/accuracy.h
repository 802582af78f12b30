/* The errors of a row: over every input where that is quick enough, and else by a search. */
#ifndef MICRO_MATH_ACCURACY_H
#define MICRO_MATH_ACCURACY_H

#include "micro/math/scanner.h"

bool accuracy_of_function(Scanner *scanner, json_t *record, GError **error);

/* What the row's one input gives, and the errors by binade, which show where it is safe. */
bool accuracy_at_input(Scanner *scanner, json_t *record, GError **error);

#endif
