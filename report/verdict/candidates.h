/* Choosing among the records of `eval` or `tune`: the fastest that is accurate enough. */
#ifndef REPORT_VERDICT_CANDIDATES_H
#define REPORT_VERDICT_CANDIDATES_H

#include "core/text.h"
#include "report/rows.h"
#include "study/verdict.h"

/* A name's rows, or for NULL those of all names. A reference is not among them. */
GPtrArray *candidates_of(const Rows *rows, const char *name);

/* In any unit, the same for all of a name's rows; 0 if it was not timed. */
double candidate_speed(const json_t *row);

/* Infinite if it has no error; and -1 if it has no finite result, or none at all. */
double candidate_bits(const json_t *row);

/* Whether a kernel's types have different formats. */
bool candidate_is_mixed(const json_t *row);

/* As verdict_choose does, with a format's width as its cost; or NULL. */
const json_t *candidates_choose(const GPtrArray *own);

/* Whether any of them meets the tolerance. One that failed to run might have. */
Verdict candidates_verdict(const GPtrArray *own);

const json_t *candidates_most_accurate(const GPtrArray *own);

/* Those that no other beats in both speed and accuracy, from the fastest on. */
GPtrArray *candidates_front(const GPtrArray *own);

/* An error to two digits, from its field or else from that of its bits. */
Figure candidate_error(const json_t *row, const char *error_field, const char *bits_field);

/* A sentence on the choice, or nothing if no tolerance was given. */
void candidates_state(GString *text, const GPtrArray *own);

#endif
