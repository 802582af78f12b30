/* Comparisons of many runs: with a baseline, or each with the median of those that are like it. */
#ifndef REPORT_FLEET_SURVEY_H
#define REPORT_FLEET_SURVEY_H

#include "report/draw/table.h"
#include "report/fleet/comparison.h"

/*
 * Each returns an array of Comparisons, one for each member. A member is held to the bases of its
 * own model if there are any, and of those, to the ones from its own build of fpmap if there are
 * others.
 */
GPtrArray *survey_against(const GPtrArray *bases, const GPtrArray *members, double band);
GPtrArray *survey_among(const GPtrArray *members);

/* Whether any two of the runs are alike. */
bool survey_has_peers(const GPtrArray *comparisons);

/* A line for each run; with many, for those that stand out. */
Table *survey_table(const GPtrArray *comparisons, const char *title, const char *about);

/* The worst few regressions of each run that has any. */
Table *survey_regressions(const GPtrArray *comparisons);

/* Sentences on runs that have the UUID of an earlier one. */
GPtrArray *survey_repeated_cards(const GPtrArray *comparisons);

/* What a fleet is made of, and who stands out, in plain text. */
GPtrArray *survey_findings(const GPtrArray *comparisons);

#endif
