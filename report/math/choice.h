/* The fastest implementation of each function that is accurate enough, for each architecture. */
#ifndef REPORT_MATH_CHOICE_H
#define REPORT_MATH_CHOICE_H

#include "core/run.h"
#include "formats/range.h"
#include "study/verdict.h"

typedef struct {
    double max_ulp;
    const Range *ranges; /* NULL for those that were measured */

    /* An empty list is all that the runs have. */
    const GPtrArray *names;
    const GPtrArray *formats;
    const GPtrArray *variants;
} MathNeed;

/* One implementation, over all the runs of an architecture that measured it. Rows are borrowed. */
typedef struct {
    const json_t *row;   /* of the first such run */
    const json_t *worst; /* of the run with the largest error */
    double error;
    double bound; /* with a search's margin */
    double speed;
    Verdict verdict;
} Pooled;

typedef struct {
    const Run *run;
    const char *architecture;
    const char *name;
    const char *format;
    const json_t *chosen; /* NULL unless the verdict is "met" */
    Pooled nearest; /* the chosen one, or else the nearest to it; with no row if none covers the
                       need */
    const json_t *standard; /* the default variant, or NULL */
    const json_t *flagged;  /* a faster one that only a compiler's flag gives, or NULL */
} Pick;

/* An array of Picks, by architecture. On each, a pick must qualify in every run that has it. */
GArray *picks_make(const GPtrArray *runs, const MathNeed *need, GError **error);

/* The first compile mode in which two runs' options differ, or NULL. */
const char *picks_differing_mode(const json_t *options, const json_t *other);

/* The text of the implementation's file of LLVM's, if this machine has the one that was measured.
 */
char *picks_library_text(const json_t *row);

#endif
