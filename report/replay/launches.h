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
} Pass;

typedef struct {
    const char *name;
    double number;
    char *title;       /* "force, launch 3" */
    GPtrArray *passes; /* those asked for, from ieee on, and the one with the fewest bits */
    GPtrArray *tried;  /* the search's others */
} Replayed;

/* An array of Replayed, in order. */
GPtrArray *launches_of(const Rows *rows);

bool pass_is_ieee(const Pass *pass);

/* The record with the worst verdict, which is the pass's; of several, that with the most error. */
const json_t *pass_deciding(const Pass *pass);
Verdict pass_verdict(const Pass *pass);

/* Whether no value was seen to miss the tolerance, though it may not be shown to be met. */
bool pass_has_no_miss(const Pass *pass);

/* How many floating-point instructions kept their own arithmetic. */
double pass_uninstrumented(const Pass *pass);

/* Whether one has more error than another; a failure has the most. */
bool pass_is_worse(const Pass *pass, const Pass *other);

/* Under a mode that was asked for; NULL if it did not get that far. */
const Pass *launches_pass(const Replayed *launch, const char *mode);

/* The launch that has the most passes, whose modes are those of all the others. */
const Replayed *launches_fullest(const GPtrArray *launches);

/* The search's answer, or NULL. */
const Pass *launches_fewest(const Replayed *launch);

const char *launches_output(const json_t *record);

/* A sentence on what its errors are, which depends on the tolerance. */
const char *launches_about_errors(const Replayed *launch);

/* Its rel_error, or what went wrong in its place. */
Figure launches_error(const json_t *record);

/* "force.cu:12", or without a line its place in the code. */
char *launches_where(const json_t *site);

/* "contract 12, ftz 30"; "" if the mode has no fast math. */
char *launches_fast_math(const json_t *record);

#endif
