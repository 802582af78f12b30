/*
 * The fewest bits that pass a test, when more bits usually help but not always.
 *
 * Method. A binary search finds a number of bits that passes while one fewer fails. Rounding errors
 * can cancel, so that need not be the least: the search then walks down until SEARCH_NEIGHBOURS in
 * a row have failed. Last it tries one bit more than its answer, and calls the answer luck if that
 * fails. Each test is a compile and a launch, and there are about log2(most) + 3 of them.
 */
#ifndef REPLAY_SEARCH_H
#define REPLAY_SEARCH_H

#include "core/fault.h"

enum {
    SEARCH_MOST_BITS = 52,
    SEARCH_NEIGHBOURS = 2,
};

/* It fails only if the search must stop. */
typedef bool SearchTest(void *data, int bits, bool *passes, GError **error);

typedef struct {
    int bits;   /* 0 if even the most do not pass */
    bool lucky; /* one more does not */
} Fewest;

/* Tries each number at most once. The SEARCH_NEIGHBOURS below the answer have all failed. */
bool search_fewest(int least, int most, SearchTest *test, void *data, Fewest *fewest,
                   GError **error);

#endif
