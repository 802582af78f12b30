/* One launch, from its capture to its records: ieee, then each mode, then any search. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "replay/testbed.h"

typedef struct {
    bool (*keep)(const void *data, json_t *record, GError **error);
    const void *data;
} Sink;

/*
 * A launch that is refused, and a mode that crashes or hangs, get records that say so. It fails
 * only if it is interrupted, or the sink does.
 */
bool replay_launch(const Subject *subject, const Inquiry *inquiry, Sink sink, GError **error);

#endif
