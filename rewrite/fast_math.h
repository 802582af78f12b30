/* What a compiler may do to an expression under fast math, done to a site's nodes. */
#ifndef REWRITE_FAST_MATH_H
#define REWRITE_FAST_MATH_H

#include "rewrite/graph.h"
#include "rewrite/mode.h"

typedef struct {
    Graph *graph;
    const Mode *mode;
    GHashTable *forms;           /* what each lane so far has become */
    bool taken[FAST_MATH_PARTS]; /* set as they are, and cleared by the caller */
} FastMath;

/* What takes a lane's place: new nodes over those of the block so far, or the lane itself. */
GraphNode *fast_math_transform(FastMath *fast, GraphNode *lane);

/* Whether it is a sum of doubles that takes a product, with no .rn to keep the two apart. */
bool fast_math_could_fuse(const Site *site);

#endif
