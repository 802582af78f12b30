/* What the errors of an operation's operands do to its result, before that is rounded. */
#ifndef COMPOSITE_FORMULA_BOUND_PROPAGATE_H
#define COMPOSITE_FORMULA_BOUND_PROPAGATE_H

#include "composite/formula/bound/step.h"

/* Sets a call's `computed`, `absolute` and `relative`. False if the result may be anything. */
bool propagate_errors(Step *step, const Size *slopes, bool is_strict);

#endif
