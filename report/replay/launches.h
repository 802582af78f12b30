/* A replay's records, grouped by launch and then by mode, and the words for what they hold. */
#ifndef REPORT_REPLAY_LAUNCHES_H
#define REPORT_REPLAY_LAUNCHES_H

#include "core/text.h"
#include "report/rows.h"
#include "study/verdict.h"

enum {
    LAUNCHES_FEW = 3 /* more are summed up, with their details left to the page */
};

/* A launch under one mode. */
typedef struct {
    const char *mode;
    const char *search;  /* "" for a mode that was asked for; else the number varied, or "fewest" */
    GPtrArray *records;  /* one for each output */
    const json_t *worst; /* of those; it has what they share */
} ModeResult;

typedef struct {
    const char *name;
    double number;
    char *title;        /* "force, launch 3" */
    GPtrArray *results; /* those asked for, from ieee on, and the one with the fewest bits */
    GPtrArray *tried;   /* the search's others */
} LaunchResults;

/* An array of LaunchResults, in order. */
GPtrArray *launches_of(const Rows *rows);

bool result_is_ieee(const ModeResult *result);

/* The record with the worst verdict, which is the mode's; of several, that with the most error. */
const json_t *result_deciding(const ModeResult *result);
Verdict result_verdict(const ModeResult *result);

/* Whether no value was seen to miss the tolerance, though it may not be shown to be met. */
bool result_has_no_miss(const ModeResult *result);

/* How many floating-point instructions kept their own arithmetic. */
double result_uninstrumented(const ModeResult *result);

/* Whether one has more error than another; a failure has the most. */
bool result_is_worse(const ModeResult *result, const ModeResult *other);

/* Under a mode that was asked for; NULL if it did not get that far. */
const ModeResult *launches_result(const LaunchResults *launch, const char *mode);

/* The launch that has the most results, whose modes are those of all the others. */
const LaunchResults *launches_fullest(const GPtrArray *launches);

/* The search's answer, or NULL. */
const ModeResult *launches_fewest(const LaunchResults *launch);

const char *launches_output(const json_t *record);

/* A sentence on what its errors are, which depends on the tolerance. */
const char *launches_about_errors(const LaunchResults *launch);

/* Its rel_error, or what went wrong in its place. */
Figure launches_error(const json_t *record);

/* "force.cu:12", or without a line its place in the code. */
char *launches_where(const json_t *site);

/* "contract 12, ftz 30"; "" if the mode has no fast math. */
char *launches_fast_math(const json_t *record);

#endif
