/* The instructions of PTX at which a NaN or an infinity can be born. */
#ifndef REWRITE_PTX_WATCH_SITES_H
#define REWRITE_PTX_WATCH_SITES_H

#include "rewrite/ptx/watch/registers.h"
#include "rewrite/watch.h"

/* What a register holds: one number, or a packed pair. */
typedef struct {
    const Format *type;
    guint lanes;
} Packing;

typedef struct {
    guint index;
    Packing result;
    Packing operand; /* with one lane under a result of two, each operand makes a lane */

    /*
     * Those that are not constants. A fused product's factors stand in its place, and an atomic's
     * first is NULL, for what the cell held.
     */
    const Register *operands[WATCH_OPERANDS];
    bool passes_infinity[WATCH_OPERANDS]; /* if it is infinite, the result cannot be finite */
    guint count;

    bool is_atomic;
    bool is_choice; /* its operands are only what was compared to choose a constant */
    int chosen_if;  /* of a selp with one such constant: 1 if its predicate chooses that, else -1 */
} WatchSite;

typedef struct {
    const Item *function;
    GHashTable *definitions; /* as idioms.h has them */
    GHashTable *replaced;    /* the Statements that the mode replaces */
    json_t *described;       /* gets each site */
    Rewritten *rewritten;    /* gets what cannot be watched */
} SiteFinder;

/* NULL if the statement is none. */
WatchSite *watch_site_new(const SiteFinder *finder, const Access *access);

/* Whether an instruction copies one number, with at most its sign or its width changed. */
bool watch_keeps_rank(const Access *access);

/* How many operands a register makes, counting a fused product's sums in place of the product. */
guint watch_count_uses(const Register *reg);

#endif
