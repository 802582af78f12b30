/*
 * Which assignments to try next. It needs no device.
 *
 * Eight types in six formats make 1.7 million assignments, and each costs a compile, so this is a
 * local search. It starts from the uniform assignments, which also serve as baselines. Its starting
 * points after that are the best one so far and the rest of the Pareto front, and a neighbour
 * differs from one of those in a single type. The best may move any distance, since a wider format
 * can be the faster, as f64 is after ff; the others move by up to two formats. It ends when no
 * neighbour is new, except that a space of up to 256 is searched to the end.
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
 * Up to `count` Assignments that it has not given before; none when the search is over. `starts`
 * are those to go on from, the best first.
 */
GArray *search_next(Search *search, const GArray *starts, guint count);

#endif
