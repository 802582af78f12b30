/* Advice for a report: which format to use on a run's device, and how well that is predicted. */
#ifndef REPORT_ADVISE_ADVICE_H
#define REPORT_ADVISE_ADVICE_H

#include "core/run.h"
#include "report/draw/table.h"

/* The fastest format for a few needs and two kinds of work. Empty if the run has no ops rows. */
Table *advice_guide(const Run *run);

/*
 * Predicted against measured slowdown, for each workload with a `mix` and no accumulator of its
 * own, beside the f32 record of the same suite and name. Empty if none can be predicted.
 */
Table *advice_check(const Run *run);

#endif
