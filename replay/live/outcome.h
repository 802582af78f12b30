/* A whole program under one mode: its runs, what they covered, and the verdict. */
#ifndef REPLAY_LIVE_OUTCOME_H
#define REPLAY_LIVE_OUTCOME_H

#include "replay/live/reach.h"
#include "study/program/judgement.h"

typedef struct {
    Mode mode;
    GPtrArray *answers; /* of its samples */
    Reach reach;
    char *fault;  /* that the swap itself caused, or NULL */
    bool runs_on; /* these two are of the last sample, as in a LiveRun */
    bool stopped;
    double kernel_seconds; /* the least of any sample's; these two are NaN if none ended well */
    double seconds;

    /* After outcome_judge. */
    Criteria criteria;
    Judgement *judgement;
    Verdict verdict;
    const char *reason; /* borrowed, and as verdict_record takes them */
    const char *remedy;
} ModeOutcome;

ModeOutcome *outcome_new(const Mode *mode);

/* How many runs it takes, unless one fails. */
int outcome_samples(const ModeOutcome *outcome, const ExecRequest *request);

/* Adds the Recipes that its runs will use to an array. */
void outcome_add_recipes(const ModeOutcome *outcome, const ExecRequest *request, GArray *recipes);

/* `inspected` is from reach_inspect. */
bool outcome_run(ModeOutcome *outcome, Runs *runs, const json_t *inspected, GError **error);

/* Once every mode has run: finds which printed numbers depend on the GPU at all, if that matters.
 */
bool outcome_probe(Runs *runs, GError **error);

void outcome_judge(ModeOutcome *outcome, const Runs *runs);

/* Whether its runs say anything of the mode: it changed some instruction, and met no fault. */
static inline bool outcome_counts(const ModeOutcome *outcome)
{
    return !outcome->fault && outcome->reach.altered > 0;
}

void outcome_free(ModeOutcome *outcome);

#endif
