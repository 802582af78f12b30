/* What was rewritten and what was left, counted for each function so that any set can be summed. */
#ifndef REWRITE_SUMMARY_H
#define REWRITE_SUMMARY_H

#include "rewrite/graph.h"
#include "rewrite/mode.h"

/* The counts `instructions` and `rewritten`, and the array `uninstrumented`, as in rewrite.h. */
json_t *summary_new(void);

/*
 * After the graph has its steps: an object with a summary for each function that has any floating
 * point, and there also the flags `uses_library`, `may_fuse`, `rounds_copies` and `has_atomics`.
 */
json_t *summary_of_functions(const Graph *graph, const Mode *mode);

/* Adds the counts and the instructions that were left, but not the flags. */
void summary_add(json_t *total, const json_t *part);

#endif
