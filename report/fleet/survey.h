/* Comparisons of many runs: with a baseline, or each with the median of those that are like it. */
#ifndef REPORT_FLEET_SURVEY_H
#define REPORT_FLEET_SURVEY_H

#include "report/fleet/comparison.h"
#include "report/table.h"

/* The median marks of the Members that measured anything. */
GArray *survey_median(const GPtrArray *members);

/* Each returns an array of Comparisons, one for each member. `marks` is the bases' median. */
GPtrArray *survey_against(const GPtrArray *bases, const GArray *marks, const GPtrArray *members,
                          double band);
GPtrArray *survey_among(const GPtrArray *members);

/* Whether any two of the runs are alike. */
bool survey_has_peers(const GPtrArray *comparisons);

/* A line for each run; with many, for those that do not pass. */
Table *survey_table(const GPtrArray *comparisons, const char *title, const char *about);

/* The worst few lapses of each run that has any. */
Table *survey_lapses(const GPtrArray *comparisons);

/* What a fleet is made of, and who stands out, in plain text. */
GPtrArray *survey_findings(const GPtrArray *comparisons);

#endif
