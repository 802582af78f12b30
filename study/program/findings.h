/* Gathers what is found in each output of a run into one verdict, with its reason and remedy. */
#ifndef STUDY_PROGRAM_FINDINGS_H
#define STUDY_PROGRAM_FINDINGS_H

#include "study/program/scorecard.h"

typedef struct {
    Criteria criteria;    /* with margins of at least 1 */
    Judgement *judgement; /* "met" until something is found */
    GHashTable *names;    /* of outputs, with how often each has been used */
    bool has_evidence;    /* a value that depends on the GPU was judged */
    bool digits_suffice;  /* the device's arrays stand in for the digits that are not printed */
    bool has_unmeasured;  /* something was left unjudged, so the error is unknown */
    int gravity;          /* of the reason that the judgement has; lower is graver */
    double reason_error;
    double atol_needed;
} Findings;

/* "Not met", by a named failure. The remedy may be NULL. */
void findings_fail(Findings *findings, Failure failure, const char *remedy, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* "Not shown". */
void findings_doubt(Findings *findings, const char *remedy, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

typedef struct {
    OutputKind kind;
    const char *name;
    bool is_text;
    char *(*place_of)(const ValuePair *pair, const void *context);
    const void *context;
} OutputLabel;

/* Every output must come here, also one with nothing to show, so that names do not shift. */
void findings_add_output(Findings *findings, const OutputLabel *label, const Scorecard *card);

/* Offers the --atol that would pass, if any would. */
void findings_finish(Findings *findings);

#endif
