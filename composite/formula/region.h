/* Where a formula's inputs lie, and points drawn from there. */
#ifndef COMPOSITE_FORMULA_REGION_H
#define COMPOSITE_FORMULA_REGION_H

#include "core/random.h"
#include "formats/range.h"
#include "input/formula/tree.h"

/* The doubles between two constants. */
Range region_between(const Formula *formula, const Node *low, const Node *high);

/* A range that holds all that the precondition allows of one input, and perhaps more. */
Range region_of_input(const Formula *formula, guint input);

/* Whether points are drawn from it evenly over bit patterns, and not over values. */
bool region_is_wide(Range range);

double region_draw(Range range, bool whole, Random *random);

#endif
