/* What earlier runs launched (Order.launched), and so can be rewritten ahead of the next. */
#ifndef REPLAY_LIVE_LAUNCHED_H
#define REPLAY_LIVE_LAUNCHED_H

#include "replay/live/log.h"

/* Adds a run's launches. True if a rewritten run met one that was not foreseen, and so left it. */
bool launched_add(json_t *launched, const RunLog *log, bool unmodified);

/* Rewrites the order's modules under each recipe, in parallel, into the cache. */
void launched_rewrite(const Order *order, const Recipe *recipes, size_t count);

#endif
