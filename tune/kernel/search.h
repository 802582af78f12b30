/*
 * Which assignments to try next. First those of one format; then the leaders with one type changed;
 * and if there are few in all, the rest. It needs no device.
 */
#ifndef TUNE_KERNEL_SEARCH_H
#define TUNE_KERNEL_SEARCH_H

#include "tune/kernel/assignment.h"

typedef struct {
    GArray *formats; /* to choose from, the narrowest first */
    const GPtrArray *types;
    GHashTable *tried; /* as assignment_text has them */
} Search;

/* It takes the formats. */
void search_init(Search *search, GArray *formats, const GPtrArray *types);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* How many there are in all. */
double search_size(const Search *search);

/*
 * Up to `count` Assignments that it has not given before; none when the search is over. `leaders`
 * are those to go on from, the best first.
 */
GArray *search_next(Search *search, const GArray *leaders, guint count);

#endif
