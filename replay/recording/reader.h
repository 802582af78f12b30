/* A launch's folder in fpmap's own format, read as a capture. */
#ifndef REPLAY_RECORDING_READER_H
#define REPLAY_RECORDING_READER_H

#include "replay/recording/capture.h"

/*
 * Beyond its dimensions, `grid` is 1, and so are `block` and `cluster` unless they are all zeros.
 * Allocations with addresses do not overlap. An unchanged one's `after` is its `before`.
 */
Capture *reader_load(const char *launch_folder, GError **error);

#endif
