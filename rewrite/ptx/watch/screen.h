/* PTX that tells NaNs and infinities from other numbers, and the registers that it works in. */
#ifndef REWRITE_PTX_WATCH_SCREEN_H
#define REWRITE_PTX_WATCH_SCREEN_H

#include "rewrite/ptx/watch/sites.h"

/* A predicate. */
#define SUSPECT "%fpmap_suspect"

/* A function's extra registers, which are declared once they have been counted. Zeros at first. */
typedef struct {
    guint counts[65]; /* by their bits, which are 1 for a predicate */
} Spares;

/* The name is interned. */
const char *spares_take(Spares *spares, int bits);

/* Also declares what the code below needs. */
void spares_declare(const Spares *spares, GString *text);

void spares_put_move(GString *text, int bits, const char *to, const char *from);

/*
 * A series of tests, at one instruction each for most types. After the last, SUSPECT says whether
 * any of the values may not be finite.
 */
void screen_put_start(GString *text);
void screen_put_test(GString *text, const char *value, Packing packing, bool is_last);

/* Gives the register that gets a number's rank: 0 if it is finite, 1 if infinite, 2 for a NaN. */
const char *screen_put_rank(GString *text, Spares *spares, const char *value, Packing packing,
                            bool worst_lane);

#endif
