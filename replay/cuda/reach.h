/* The memory that a launch can reach, in the recorded process. The device must be idle. */
#ifndef REPLAY_CUDA_REACH_H
#define REPLAY_CUDA_REACH_H

#include "replay/recording/capture.h"

/*
 * A capture's allocations start as its variables, with no contents; `sizes` is of size_t, for each.
 * This adds each allocation that an aligned word of the arguments, or of what is already reached,
 * points into, and reads `before` of all. It stops at the recording's size limit.
 */
bool reach_read_before(Capture *capture, const GArray *sizes, GError **error);

bool reach_read_after(Capture *capture, GError **error);

#endif
