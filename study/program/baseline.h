/*
 * What the unmodified runs of a program show of each of its numbers: whether it is steady, how far
 * it jitters, or that it is a timer. Rewritten runs then show which depend on the GPU's arithmetic.
 */
#ifndef STUDY_PROGRAM_BASELINE_H
#define STUDY_PROGRAM_BASELINE_H

#include "reference/tolerance.h"
#include "study/program/answer.h"

typedef struct Baseline Baseline;

/*
 * From the first plain run, whose values are the reference. It takes the answer, also if it fails:
 * when no line matches --match, or a file of --output is missing or unreadable (FAULT_INPUT).
 */
Baseline *baseline_new(Answer *first, GError **error);

/*
 * Call it before the second run. It waits until the clock's second has changed since baseline_new:
 * with the same srand(time(NULL)), two runs would look steady, and every later one like a miss.
 */
void baseline_await_next_second(const Baseline *baseline);

/*
 * Takes the answer of another unmodified run, to which sleeps added that many seconds, or 0. At
 * least one must be added before anything below is called, and before any rewritten run is
 * observed. Fails if the run ended otherwise than the first, or left out a file.
 */
bool baseline_add(Baseline *baseline, Answer *answer, double seconds_added, GError **error);

/* Whether one more plain run is needed, to tell timers from jitter or to size the jitter. */
bool baseline_wants_run(const Baseline *baseline);

/*
 * Learns from a rewritten run what depends on the GPU, how many digits the program's formats can
 * print, and the types of its arrays. judgement_new does this for its own samples, so call it only
 * to have every mode's runs known before the first is judged or a probe is considered.
 */
void baseline_observe(Baseline *baseline, const Answer *answer);

/*
 * Whether a verdict, or with no tolerance the list of outputs, could turn on numbers that no run
 * has moved yet, which may be echoed inputs. A probe settles that: a run in very coarse arithmetic,
 * of about 10 bits. The tolerance may be all 0.
 */
bool baseline_wants_probe(const Baseline *baseline, const Tolerance *tolerance);

/* The probe may have ended in any way. If baseline_wants_probe still holds, try a milder one. */
void baseline_take_probe(Baseline *baseline, const Answer *probe);

/* Whether later runs must still save their device copies. Once false, it stays so. */
bool baseline_needs_copies(const Baseline *baseline);

/* For the user: "Set aside as timers, rates or sizes: Elapsed time, FOM". NULL if there are none.
 */
char *baseline_describe_set_aside(const Baseline *baseline);

/* One of the first two, for printed numbers and files; or with the third for the device's arrays.
 */
typedef enum {
    NOT_FINITE_ANY = 0,
    NOT_FINITE_NAN = 1,
    NOT_FINITE_ON_DEVICE = 2,
} NotFinite;

/*
 * Where an answer first holds a NaN or an infinity, or NULL: "energy (line 12 of stdout) is nan".
 * Timers and rates are passed over. With a NULL answer, it is the first unmodified run's. This one
 * needs no second run.
 */
char *baseline_find_not_finite(const Baseline *baseline, const Answer *answer, NotFinite sought);

void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

#endif
