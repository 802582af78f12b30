/*
 * The one verdict, and the one choice of "the fastest that is accurate enough".
 *
 * A verdict is a promise. "Met" is said only when the evidence covers the question that was asked.
 * One bad value is enough for "not met". Anything else, such as a sample that found no bad value
 * but could have missed one, is "not shown", and comes with the command that would settle it.
 */
#ifndef STUDY_VERDICT_H
#define STUDY_VERDICT_H

#include "core/fault.h"
#include "reference/tolerance.h"

/* From the worst to the best. */
typedef enum {
    VERDICT_NOT_MET,
    VERDICT_NOT_SHOWN,
    VERDICT_MET,
} Verdict;

/* "not met", "not shown" or "met". */
const char *verdict_name(Verdict verdict);

/* Of two things that must both hold, and of two of which one is enough. */
Verdict verdict_of_both(Verdict first, Verdict second);
Verdict verdict_of_either(Verdict first, Verdict second);

/* Only "met" exits with 0. The message says no more than the verdict: print the reason first. */
bool verdict_conclude(Verdict verdict, GError **error);

/*
 * Sets a record's `verdict`, `tolerance_met`, and the tolerance's `tolerance`, `atol` and `norm`.
 * `reason` says which value fails, or what is unknown, and `remedy` what would pass or settle it.
 * Each is a clause with no full stop, or NULL.
 */
void verdict_record(json_t *record, const Tolerance *tolerance, Verdict verdict, const char *reason,
                    const char *remedy);

/* The same for "not met", with the --atol that would pass, which is infinite if none would. */
void verdict_record_miss(json_t *record, const Tolerance *tolerance, const char *reason,
                         double atol);

/* The same, for an array of that name whose every value was compared with its reference. */
void verdict_record_deviation(json_t *record, const Deviation *deviation, const char *name);

/* A record that was not judged, such as one that failed to run, has shown nothing. */
Verdict verdict_of(const json_t *record);

/* Adds ": REASON. REMEDY." to a sentence, as far as the record has them, or else the full stop. */
void verdict_append_reason(GString *sentence, const json_t *record);

typedef struct {
    const void *subject; /* the caller's: a record, a prediction */
    Verdict verdict;
    double speed; /* in any unit; 0 if it was not timed */
    double bits;  /* of accuracy */
    double cost;  /* such as its width, or 0 for what the user has already */
} Candidate;

/* An empty array of them. */
GArray *verdict_candidates(void);

/*
 * The subject of the fastest candidate that is met, or NULL. Speeds within 2% are a tie, which the
 * more accurate wins, since its margin is free. Within half a bit as well, the lowest cost wins.
 */
const void *verdict_choose(const GArray *candidates);

/* Whether the first speed is above the second by more than such a tie. */
bool verdict_is_faster(double speed, double other);

/* Accuracies nearer than this differ only by the luck of the sample. */
#define VERDICT_TIE_BITS 0.5

#endif
