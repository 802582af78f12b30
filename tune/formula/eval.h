/* What `fpmap eval` measures: some queries, in every format. */
#ifndef TUNE_FORMULA_EVAL_H
#define TUNE_FORMULA_EVAL_H

#include "study/plan.h"
#include "study/settings.h"
#include "tune/formula/query.h"

/* Finds each query's points and their exact values, or its refusal. Fails only if interrupted. */
bool eval_prepare(const GPtrArray *queries, const Settings *settings, GError **error);

void eval_plan(Plan *plan, const GPtrArray *queries, const Settings *settings,
               const DeviceInfo *device);

#endif
