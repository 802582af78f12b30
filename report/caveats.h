/* What a reader should know of a run as a whole before trusting it. */
#ifndef REPORT_CAVEATS_H
#define REPORT_CAVEATS_H

#include "core/run.h"

/* Each is a sentence or more, or empty. */

/* What failed, and what has not been measured yet. */
char *caveats_of_failures(const Run *run);

/* How many timed loops were checked against their machine code, and why the others were not. */
char *caveats_of_verification(const Run *run);

#endif
