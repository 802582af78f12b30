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

/* A kernel of a whole PTX module, and how its program launches it. */
typedef struct {
    const char *name;
    size_t largest_block; /* in threads, or 0 if not known; a smaller one allows more registers */

    /*
     * Unless 0, as many as the original has, and this gets no more. Give it for a kernel that is
     * launched cooperatively, so that a grid which the GPU held at once still fits.
     */
    int registers;

    int usual_registers; /* the same count for any kernel, or 0; traced code stays near it */
} LaunchedKernel;

typedef struct {
    Mode mode;
    bool quick;   /* PTX may use faster steps, and must run again without if any raises the alarm */
    bool masked;  /* the mode applies only at the sites that the control block chooses */
    bool watched; /* the sites note the infinities and NaNs that they make */
    bool traced;  /* instead of those two: it logs and heals their births, as watch.h says */
    bool spares_copies; /* what PTX only loads and stores again is not rounded */
    size_t sub_group;   /* SPIR-V is pinned to this size, unless it is 0 */
    size_t threads; /* noise in PTX is repeatable in launches of up to this many, or 2^20 if more */

    /* Of a whole PTX module, only these and what they call are rewritten; for NULL, all. */
    const LaunchedKernel *kernels;
    size_t kernel_count;
} RewriteOptions;

typedef struct {
    GBytes *code;
    size_t control_words; /* or 0 if no site changed; but a whole PTX module always has the block */
    bool may_alarm;       /* it has quick code that can raise the alarm */
    bool uses_library;    /* it may have math functions on doubles */
    bool may_fuse;        /* or products of doubles that a compiler may fuse into sums */

    /*
     * An array, in the order of the control block, and the same under any options but `kernels`.
     * Each has its `instruction`, `function`, `place`, `type` (f32 or f64), and any `file` and
     * `line`. If PTX says that this line was inlined, it has `callers`, an array of {file, line}
     * from the nearest outward. The site and each caller may have `inlined`, the symbol of the
     * inlined function that their line is in.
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
    json_t *functions; /* the same for each function, as summary.h gives it */

    /*
     * An object with a member for each kernel that was rewritten. Each has `instructions`,
     * `rewritten` and `uninstrumented` as above, and the flags `uses_library`, `may_fuse`,
     * `rounds_copies` and `has_atomics`, of all that it reaches; and `functions`, the names of
     * those that have floating point, with its own.
     */
    json_t *kernels;
} Rewritten;

void rewritten_clear(Rewritten *rewritten);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewritten, rewritten_clear)

/* Gives the graph its steps, and fills in all but `code`, `uses_library` and `kernels`. */
void rewrite_graph(Graph *graph, const RewriteOptions *options, Rewritten *rewritten);

#endif
