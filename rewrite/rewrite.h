/*
 * Rewriting a kernel, or a whole module, to compute in another arithmetic.
 *
 * Method. A reader of PTX or SPIR-V lists the floating-point instructions ("sites") and builds an
 * expression graph of them, one basic block at a time (graph.h). This folder then lowers each site
 * to machine-independent steps (steps.h): it applies any fast-math transformations, rounds the
 * operands to the mode's format, finds the exact result as a sum of two doubles, and rounds that
 * once, to nearest or with noise. Last, a writer copies the module with each site's steps in its
 * place. Values stay in their own type throughout, so memory, signatures and control flow are
 * unchanged, and the code suits a launch of any shape.
 */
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
    size_t threads; /* noise in PTX is repeatable in launches of up to this many, or 2^20 if more */
    size_t largest_block; /* of a whole PTX module's launches, if known; it allows more registers */
} RewriteOptions;

typedef struct {
    GBytes *code;
    size_t control_words; /* in its control block; 0 if no site changed, and it has none */
    bool uses_library;    /* it may have math functions on doubles */
    bool may_fuse;        /* or products of doubles that a compiler may fuse into sums */

    /*
     * An array, in the order of the control block, and the same under any options. Each has its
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

/* Gives the graph its steps, and fills in `sites`, `summary` and `control_words`. */
void rewrite_graph(Graph *graph, const RewriteOptions *options, Rewritten *rewritten);

#endif
