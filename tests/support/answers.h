/* Studies of synthetic runs of a user's program. */
#ifndef TESTS_SUPPORT_ANSWERS_H
#define TESTS_SUPPORT_ANSWERS_H

#include "study/program/judgement.h"
#include "tests/support/check.h"

/* The first run takes this long, and the second has this much sleep added. */
#define ANSWERS_SECONDS 2.0
#define ANSWERS_SLEEP 1.0

typedef struct {
    const char *printed;
    const char *file;   /* the path of its copy of the one --output file */
    const char *copies; /* the folder */
    int exit_status;
    int signal;
    const char *stopped;
} FakeRun;

Answer *fake_answer(const AnswerSpec *spec, FakeRun run);

/* From a plain run, a slowed one, and if it is not NULL another plain one. */
Baseline *fake_baseline(const AnswerSpec *spec, FakeRun plain, FakeRun slowed,
                        const FakeRun *again);

Judgement *fake_judgement(Baseline *baseline, const AnswerSpec *spec, FakeRun sample,
                          Criteria criteria);

/* The words are in its reason or its remedy; NULL for "met". */
void require_verdict(const Judgement *judgement, Verdict verdict, const char *words);

static inline const OutputScore *output_at(const Judgement *judgement, guint index)
{
    require(index < judgement->outputs->len, "there are only %u outputs", judgement->outputs->len);
    return &g_array_index(judgement->outputs, OutputScore, index);
}

#endif
