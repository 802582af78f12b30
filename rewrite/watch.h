/*
 * Traced code: it logs where NaNs and infinities are born, and can replace ("heal") them by finite
 * numbers, which is how a search tells the ones that last from the harmless (docs/methods/nan.md).
 *
 * This is its part of the control block. With zeros there, it logs the first birth of each kind at
 * each site, heals nothing, and computes the same bits as it would untraced.
 */
#ifndef REWRITE_WATCH_H
#define REWRITE_WATCH_H

#include "rewrite/control.h"
#include "rewrite/rewrite.h"

/* In PTX a constant counts as finite, since the inlined math library makes infinities from those.
 */
typedef enum {
    BIRTH_INFINITY,        /* from finite operands */
    BIRTH_NAN,             /* from finite operands */
    BIRTH_NAN_OF_INFINITY, /* no operand is a NaN, but one is infinite: inf - inf, 0 * inf */
    BIRTH_KINDS
} BirthKind;

enum {
    WATCH_OPERANDS = 4, /* as many as a * b - c * d has */
    WATCH_MOST_BIRTHS = 512,
};

/*
 * The words of an entry of the log. A pair has its low word first. A launch's stamp is a pair that
 * rises with time: PTX's %gridid or 0, and then CONTROL_EPOCH.
 */
enum {
    ENTRY_NAME, /* 1 + BIRTH_KINDS * site + kind */
    ENTRY_STAMP,
    ENTRY_THREAD = ENTRY_STAMP + 2, /* its place in the whole launch */
    ENTRY_RESULT = ENTRY_THREAD + 2,
    ENTRY_OPERANDS = ENTRY_RESULT + 2, /* pairs too: doubles, or floats if the site has `floats` */
    ENTRY_WORDS = ENTRY_OPERANDS + 2 * WATCH_OPERANDS
};

/*
 * Before the launch WATCH_FROM, nothing is logged or healed. From it up to WATCH_TO, births of the
 * kinds in WATCH_HEALS are healed unless their site keeps them. In later launches none is kept.
 */
enum {
    WATCH_LOGGED = CONTROL_FIRST,  /* counts finished entries, so the block's header shows news */
    WATCH_CLAIMED = CONTROL_SITES, /* counts those begun, and those that found the log full */
    WATCH_HEALS,                   /* a bit for each BirthKind */
    WATCH_FROM,
    WATCH_TO = WATCH_FROM + 2,
    WATCH_LOG = WATCH_TO + 2,

    /* A word for each site. Bit `kind` says that it is logged, and a bit above that it is kept. */
    WATCH_SITES = WATCH_LOG + WATCH_MOST_BIRTHS * ENTRY_WORDS,
    WATCH_KEPT_SHIFT = BIRTH_KINDS,
};

/*
 * A NaN is healed to 1, and an infinity to this with its sign. It is large enough to mask a softmax
 * or lose a minimum as the infinity did, and small enough that its square does not overflow.
 */
#define WATCH_LARGE 0x1p40
#define WATCH_LARGE_HALF 0x1p7

/* The `reason`, in a summary's `uninstrumented`, of what might give birth unseen. */
#define LEFT_UNWATCHED "not watched for NaNs"

/*
 * Adds to an array of sites, which takes the place of Rewritten.sites. `formula` is the operation,
 * with $0 to $3 for its operands: "$0 * $1 - 2.5". The reader may add `callers`, `floats`,
 * `called_at` (the lines that call a function which has none of its own), and
 * `library` if the instruction looks like a part of an inlined math function.
 */
json_t *watch_add_site(json_t *sites, const Location *where, const char *type, const char *formula);

/* A constant as a formula has it. */
void watch_put_constant(GString *formula, double value);

/* After rewrite_graph, adds an instruction to the `summary` and the `functions`. */
void watch_leave(Rewritten *rewritten, const Location *where);

/* Makes `sites`, which it takes, those of the rewritten code, and sizes the control block. */
void watch_adopt_sites(Rewritten *rewritten, json_t *sites);

#endif
