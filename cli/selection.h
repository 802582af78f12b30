/* That every word of --formats, --accum, --variants and --only has a part in what is measured. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "cli/request.h"
#include "study/plan.h"

/* Fails with FAULT_INPUT, naming the first word that none of an array of records answers to. */
bool selection_check_records(const Request *request, const GPtrArray *records, GError **error);

/* The same, for the records that a plan will make. */
bool selection_check(const Request *request, const Plan *plan, GError **error);

#endif
