/*
 * A stretch of a function's straight-line code, which is screened with one branch.
 *
 * A test and a branch after every instruction would triple the work, keep ptxas from moving loads
 * up, and undo its fusing of products. So the instructions stay as they are, and the stretch ends
 * in three steps, each rarer than the one before:
 *
 * 1. Test the results that no later arithmetic of the stretch would pass on as NaN or infinity.
 * 2. If one is suspect, see whether the stretch's inputs explain it. That keeps a program quick
 *    once NaNs have spread through it, or where it masks with infinities.
 * 3. If not, do the stretch's arithmetic again with a check of each instruction (rerun.h), and keep
 *    those results only if a birth was healed.
 */
#ifndef REWRITE_PTX_WATCH_STRETCH_H
#define REWRITE_PTX_WATCH_STRETCH_H

#include "rewrite/ptx/watch/sites.h"

typedef struct Stretch Stretch;

/* For one function, whose opening brace `text` has just been given. It starts anew at each end. */
Stretch *stretch_new(GString *text, GString *functions);

/* Declares the registers that were needed, and frees it. */
void stretch_finish(Stretch *stretch);

/* Whether it had better end before the statement of that index, for its length. */
bool stretch_is_full(const Stretch *stretch, guint index);

/* Whether a statement names a register whose value healing may yet change. */
bool stretch_touches(const Stretch *stretch, const Access *access);

/* Whether any such register has the name of one in an inner scope. */
bool stretch_may_be_hidden(const Stretch *stretch);

/* Writes an instruction that has no side effect and can be done again. `site` may be NULL. */
void stretch_add(Stretch *stretch, const Access *access, const WatchSite *site);

/* Writes an instruction, after any fused product of its own that a branch has parted it from. */
void stretch_put_fused(Stretch *stretch, const Access *access);

/*
 * These go round the code that takes the place of a site's instruction, which cannot be done again.
 * It is a stretch of its own.
 */
void stretch_begin_replaced(Stretch *stretch, const Access *access, const WatchSite *site);
void stretch_end_replaced(Stretch *stretch, const Access *access, const WatchSite *site);

/* Writes an atomic addition, as a stretch of its own. */
void stretch_put_atomic(Stretch *stretch, const Access *access, const WatchSite *site);

/* Ends it before the statement of that index. An empty one leaves no code. */
void stretch_end(Stretch *stretch, guint index);

#endif
