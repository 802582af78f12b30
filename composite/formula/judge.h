/* The errors of a format's results at a query's points. */
#ifndef COMPOSITE_FORMULA_JUDGE_H
#define COMPOSITE_FORMULA_JUDGE_H

#include "composite/formula/query.h"
#include "core/record.h"

/* What the device was given, and gave back, at each point. */
typedef struct {
    const Query *query;
    const Format *format;
    const guint8 *inputs; /* all the points' values of one input, and then of the next */
    const guint8 *results;
    const int *endless;
} Evaluation;

/* Sets the record's errors, its culprit, and whether it meets a tolerance that is not 0. */
void evaluation_judge(const Evaluation *evaluation, double tolerance, json_t *record);

#endif
