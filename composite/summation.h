/* One method of summing, measured. Each task's data is a ReductionJob. */
#ifndef COMPOSITE_SUMMATION_H
#define COMPOSITE_SUMMATION_H

#include "composite/reduction.h"

Measure summation_measure;

/* The sum of the synthetic terms' sizes over the size of their sum, roughly. */
double summation_condition(const Settings *settings);

bool summation_has_atomic(const Format *accum);

#endif
