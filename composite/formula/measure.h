/* Runs, times and judges one query in one format. */
#ifndef COMPOSITE_FORMULA_MEASURE_H
#define COMPOSITE_FORMULA_MEASURE_H

#include "composite/formula/query.h"
#include "study/plan.h"
#include "study/settings.h"

typedef struct {
    const Query *query;
    Format format;
    const char *kernel;
    const Settings *settings;
} FormulaJob;

/* The task's data is a FormulaJob. */
Measure formula_measure;

#endif
