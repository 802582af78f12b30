/* Launches, from their captures to their records: for each, ieee, each mode, then any search. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "replay/harness.h"
#include "replay/sink.h"

/*
 * Replays RecordedLaunches in order. Under a tolerance, each mode's errors are carried from one to
 * the next. A launch that is refused, and a mode that crashes or hangs, get records that say so. It
 * fails only if it is interrupted, or the sink does.
 */
bool replay_launches(const GPtrArray *launches, const ReplaySettings *settings, Sink sink,
                     GError **error);

#endif
