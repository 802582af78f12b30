#include "replay/search.h"

typedef struct {
    SearchTest *test;
    void *data;
    bool tried[SEARCH_MOST_BITS + 1];
    bool passes[SEARCH_MOST_BITS + 1];
} Search;

static bool try_bits(Search *search, int bits, GError **error)
{
    const bool tried = search->tried[bits];
    search->tried[bits] = true;
    return tried || search->test(search->data, bits, &search->passes[bits], error);
}

bool search_fewest(int least, int most, SearchTest *test, void *data, Fewest *fewest,
                   GError **error)
{
    Search search = {test, .data = data};
    *fewest = (Fewest){0};
    int best = most;
    for (int failing = least - 1; best - failing > 1;) {
        const int middle = (failing + best) / 2;
        if (!try_bits(&search, middle, error)) {
            return false;
        }
        *(search.passes[middle] ? &best : &failing) = middle;
    }
    for (int bits = best; bits >= MAX(least, best - SEARCH_NEIGHBOURS); bits--) {
        if (!try_bits(&search, bits, error)) {
            return false;
        }
        best = search.passes[bits] ? bits : best;
    }
    if (!search.passes[best]) {
        return true;
    }
    const int next = MIN(best + 1, most);
    if (!try_bits(&search, next, error)) {
        return false;
    }
    *fewest = (Fewest){best, !search.passes[next]};
    return true;
}
