/* A query's sample: points spread over its ranges, which every format is tried at first. */
#ifndef TUNE_FORMULA_SAMPLE_H
#define TUNE_FORMULA_SAMPLE_H

#include "study/settings.h"
#include "tune/formula/query.h"

/*
 * The values are good to `bits` bits. A query that is left with no point gets a refusal. The points
 * depend on the seed and on the inputs' names and ranges, so formulas side by side share them.
 */
void sample_query(Query *query, const Settings *settings, long bits);

#endif
