/* The fastest implementation of each function that is accurate enough, for each architecture. */
#ifndef REPORT_MATH_CHOICE_H
#define REPORT_MATH_CHOICE_H

#include "core/run.h"
#include "formats/range.h"
#include "report/table.h"

typedef struct {
    double max_ulp;
    const Range *ranges; /* NULL for those that were measured */

    /* An empty list is all that the runs have. */
    const GPtrArray *names;
    const GPtrArray *formats;
    const GPtrArray *variants;
} MathNeed;

/* Rows are borrowed, from the first run of the architecture that has the function. */
typedef struct {
    const Run *run;
    const char *architecture;
    const char *name;
    const char *format;
    const json_t *chosen;   /* NULL if none qualifies */
    double error;           /* the worst of the architecture's runs; or the least, if none does */
    const json_t *closest;  /* which has that least error; NULL if no row covers the need */
    const json_t *standard; /* the default variant, or NULL */
    const json_t *flagged;  /* a faster one that only a compiler's flag gives, or NULL */
} Pick;

/* An array of Picks, by architecture. On each, a pick must qualify in every run that has it. */
GArray *picks_make(const GPtrArray *runs, const MathNeed *need, GError **error);

/* Fails unless every pick has an implementation. */
bool picks_check(const GArray *picks, const MathNeed *need, GError **error);

Table *picks_table(const GArray *picks, const MathNeed *need);

/* The text of the implementation's file of LLVM's, if this machine has the one that was measured.
 */
char *picks_library_text(const json_t *row);

#endif
