/* What a finished search found, as the records that docs/records.md describes. */
#ifndef TUNE_PROGRAM_SEARCH_RECORDS_H
#define TUNE_PROGRAM_SEARCH_RECORDS_H

#include "tune/program/search/search.h"

/* An array of them, with the one named `chosen` last. */
json_t *patch_search_records(const PatchSearch *search, const char *program,
                             const Tolerance *tolerance);

#endif
