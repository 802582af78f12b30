/* What the report reads off a workload's record. */
#ifndef REPORT_WORKLOADS_RESULTS_H
#define REPORT_WORKLOADS_RESULTS_H

#include "report/rows.h"

/* Its variant, with the accumulator and the range where it has them: "tree, in f32". */
char *result_method(const json_t *row);

/* The same after its format: "f16 tree, in f32". */
char *result_label(const json_t *row);

/* Of one unit of its work. Sizes differ between formats, so this is what compares. */
double result_nanoseconds(const json_t *row);

/* Whether it has a time and an error, and was not undone by its format. */
bool result_has_answer(const json_t *row);

/* The rows of a name that no other beats in both time and bits, from the fastest on. */
GPtrArray *results_front(const Rows *rows, const char *name);

/* A row with the points of its sweep over a parameter, in order of that; empty if it has none. */
GPtrArray *result_sweep(const Rows *rows, const json_t *row, const char *parameter);

/*
 * A row, or the point of its sweep that is nearer in size to another. Wide formats have smaller
 * problems, where a unit of work takes longer in any format.
 */
const json_t *result_nearest(const Rows *rows, const json_t *row, const json_t *other);

/* A name's rows that have an answer, each at the size nearest to its first row's. */
GPtrArray *results_answers(const Rows *rows, const char *name);

#endif
