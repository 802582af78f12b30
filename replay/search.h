/* The fewest bits that pass a test, when more bits usually help but not always. */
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
