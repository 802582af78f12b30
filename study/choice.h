/* Choosing among the records of `eval` or `tune`: the fastest that is accurate enough. */
#ifndef STUDY_CHOICE_H
#define STUDY_CHOICE_H

#include "core/record.h"
#include "study/verdict.h"

/* In any unit, the same for all of a name's rows; 0 if it was not timed. */
double candidate_speed(const json_t *row);

/* Infinite if it has no error; and -1 if it has no finite result, or none at all. */
double candidate_bits(const json_t *row);

/* As verdict_choose does, with a format's width as its cost; or NULL. */
const json_t *candidates_choose(const GPtrArray *own);

/* Whether any of them meets the tolerance. One that failed to run might have. */
Verdict candidates_verdict(const GPtrArray *own);

const json_t *candidates_most_accurate(const GPtrArray *own);

/* Those that no other beats in both speed and accuracy, from the fastest on. */
GPtrArray *candidates_front(const GPtrArray *own);

#endif
