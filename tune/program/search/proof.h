/* What a patch must go through before it is handed over. Nothing that the search found is trusted.
 */
#ifndef TUNE_PROGRAM_SEARCH_PROOF_H
#define TUNE_PROGRAM_SEARCH_PROOF_H

#include "tune/program/search/search.h"

/* Fails unless the programs that a proof needs are installed. */
bool proof_check_tools(GError **error);

/* Sets the search's proof if the contender wins; otherwise its trial or `is_noise` says why not. */
bool proof_run(PatchSearch *search, Contender *contender, GError **error);

#endif
