/*
 * Constants that the math library splits in two, to have more bits than their type: the sine takes
 * k times pi / 2 from its argument as k * head + k * tail (Cody and Waite). A head that was rounded
 * to a narrow format would no longer match its tail, and sin(1000) would lose three digits that a
 * narrow library keeps. So a product with a head is done as it stands, on rounded operands.
 */
#ifndef REWRITE_PTX_SPLITS_H
#define REWRITE_PTX_SPLITS_H

#include "rewrite/ptx/flow.h"
#include "rewrite/steps.h"

/* The set of a function's Statements that multiply by a head, or by its reciprocal to find k. */
GHashTable *splits_find(const Flow *flow, const Item *function, GHashTable *definitions);

/* Whether an operand of one is the constant, or k, which may have more bits than the format. */
bool splits_keep_bits(GHashTable *definitions, const char *operand, StepType type);

#endif
