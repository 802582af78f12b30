/* A launch, captured from inside the program's call of the driver. One thread at a time. */
#ifndef REPLAY_CUDA_SNAPSHOT_H
#define REPLAY_CUDA_SNAPSHOT_H

#include "replay/cuda/calls.h"
#include "replay/recording/capture.h"

/*
 * Waits for the device, and fills in all but `after` of a capture that has its kernel's name. No
 * stream may be capturing a graph, which waiting would break.
 */
bool snapshot_before(const LaunchCall *call, Capture *capture, GError **error);

/* Waits for the kernel. */
bool snapshot_after(const LaunchCall *call, Capture *capture, GError **error);

#endif
