/*
 * The second pass over a stretch, as a function of its own. Every value lives in a frame of local
 * memory, so that the pass takes few registers from the code that seldom calls it.
 */
#ifndef REWRITE_PTX_WATCH_RERUN_H
#define REWRITE_PTX_WATCH_RERUN_H

#include "rewrite/ptx/watch/screen.h"

/* A place in the frame. None has the offset 0. */
typedef struct {
    guint offset;
    int bits;
} Cell;

typedef struct {
    GString *body;
    GString *before; /* the call, in the caller */
    GString *after;  /* it, and only if a birth was healed */
    Spares spares;
    guint frame;         /* bytes */
    guint largest_frame; /* of all since rerun_init */
} Rerun;

void rerun_init(Rerun *rerun);
void rerun_clear(Rerun *rerun);

/* From and to a register of the caller's. */
Cell rerun_input(Rerun *rerun, int bits, const char *from);
void rerun_output(Rerun *rerun, Cell cell, const char *to);

/* To and from a register of the function's own. */
const char *rerun_load(Rerun *rerun, Cell cell);
Cell rerun_store(Rerun *rerun, int bits, const char *from);

typedef struct {
    Cell result;
    Cell operands[WATCH_OPERANDS]; /* none for one that counts as finite */
    Cell conditions[2];            /* predicates, or none: without these there is no birth... */
    bool negated[2];               /* ...or with them */
} CheckedCells;

/* Logs any birth, and changes the result's cell if it is healed. */
void rerun_check(Rerun *rerun, const WatchSite *site, const CheckedCells *cells);

/* Defines the function, and writes its call. `number` is unique in the module. It starts anew. */
void rerun_finish(Rerun *rerun, guint number, GString *caller, GString *functions);

/* What the caller needs for all its calls. */
void rerun_declare(const Rerun *rerun, GString *caller);

#endif
