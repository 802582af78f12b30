/* What `fpmap math --max-ulp` says of its picks. */
#ifndef REPORT_MATH_ANSWER_H
#define REPORT_MATH_ANSWER_H

#include "report/draw/table.h"
#include "report/math/choice.h"

Table *picks_table(const GArray *picks, const MathNeed *need);

/* Fails, with the worst verdict and its reason, unless every pick is met. */
bool picks_check(const GArray *picks, const MathNeed *need, GError **error);

#endif
