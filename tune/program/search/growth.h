/* Adds to a subset that meets the tolerance as many other changes as it can bear. */
#ifndef TUNE_PROGRAM_SEARCH_GROWTH_H
#define TUNE_PROGRAM_SEARCH_GROWTH_H

#include "tune/program/search/search.h"

/*
 * `sets` has arrays of Changes of the start's project, and is emptied. Each set is tried on top of
 * `start`, and one that misses is split, until a single change is a Need. Those that pass are
 * joined.
 */
bool growth_run(PatchSearch *search, const Contender *start, GPtrArray *sets, GError **error);

#endif
