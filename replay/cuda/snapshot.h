/* A launch, captured from inside the program's call of the driver. One thread at a time. */
#ifndef REPLAY_CUDA_SNAPSHOT_H
#define REPLAY_CUDA_SNAPSHOT_H

#include <cuda.h>

#include "replay/recording/capture.h"

/* What all the ways of launching come to. */
typedef struct {
    CUfunction handle; /* or a CUkernel */
    CUstream stream;
    unsigned grid[3];
    unsigned block[3];
    unsigned cluster[3];
    unsigned shared_bytes;
    bool cooperative;
    void **parameters;
    void **extra;
} LaunchCall;

/*
 * Waits for the device, and fills in all but `after` of a capture that has its kernel's name. No
 * stream may be capturing a graph, which waiting would break.
 */
bool snapshot_before(const LaunchCall *call, Capture *capture, GError **error);

/* Waits for the kernel. */
bool snapshot_after(const LaunchCall *call, Capture *capture, GError **error);

#endif
