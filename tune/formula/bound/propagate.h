/* What the errors of an operation's operands do to its result, before that is rounded. */
#ifndef TUNE_FORMULA_BOUND_PROPAGATE_H
#define TUNE_FORMULA_BOUND_PROPAGATE_H

#include "tune/formula/bound/step.h"

/* Sets a call's `computed`, `absolute` and `relative`. False if the result may be anything. */
bool propagate_errors(Step *step, const Size *slopes, bool is_strict);

#endif
