/* A comparison in an operator's words: what is wrong, what would settle a doubt, and what to note.
 */
#ifndef REPORT_FLEET_DIAGNOSIS_H
#define REPORT_FLEET_DIAGNOSIS_H

#include "report/fleet/comparison.h"

/* "slower", "missing" and so on. */
const char *diagnosis_regression_name(RegressionKind kind);

/* "gops 15.6 against 19.4, 19.6% slower", or "failed: REASON". */
char *diagnosis_of_regression(const Regression *regression);

/* "passes", "fails: f64 8% slow" or "not shown: ...". */
char *diagnosis_verdict(const Comparison *comparison);

/* For a card that is not shown, where to run which command. Otherwise NULL. */
char *diagnosis_remedy(const Comparison *comparison);

/* Clauses on what differs from the baseline and is no fault in itself, such as the driver. */
GPtrArray *diagnosis_notes(const Comparison *comparison);

json_t *diagnosis_to_json(const Comparison *comparison);

#endif
