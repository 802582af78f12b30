/* A kernel's code under another arithmetic: what PTX and SPIR-V have in common. */
#ifndef REWRITE_REWRITE_H
#define REWRITE_REWRITE_H

#include "rewrite/graph.h"
#include "rewrite/mode.h"

typedef struct {
    Mode mode;
    bool quick;   /* PTX may use faster steps, and must run again without if they raise the alarm */
    bool masked;  /* the mode applies only at the sites that the control block chooses */
    bool watched; /* the sites note the infinities and NaNs that they make */
    size_t sub_group; /* SPIR-V is pinned to this size, unless it is 0 */
} Treatment;

typedef struct {
    GBytes *code;
    bool has_control;  /* it expects a control block, even if it makes no use of it */
    bool counts_calls; /* and a word more in it for each thread */
    bool uses_library; /* it may have math functions on doubles */

    /*
     * An array, in the order of the control block, and the same under any treatment. Each has its
     * `instruction`, `function`, `place`, `type` (f32 or f64), and any `file` and `line`.
     */
    json_t *sites;

    /*
     * Fields for the record: the counts `instructions` and `rewritten`; `uninstrumented`, an array
     * of {instruction, reason, count, the first one's file and line, the `exponent_bits` and
     * `fraction_bits` that it rounds to, and `unemulated` if the mode would change that}; and under
     * any part of fast math `fast_math`, an object of how many instructions each part was applied
     * to.
     */
    json_t *summary;
} Rewritten;

void rewritten_clear(Rewritten *rewritten);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewritten, rewritten_clear)

/* Gives the graph its steps, and fills in `sites`, `summary` and `has_control`. */
void rewrite_graph(Graph *graph, const Treatment *treatment, Rewritten *rewritten);

#endif
