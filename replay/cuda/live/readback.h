/* The arrays that reach the host, saved as part of the program's answer. */
#ifndef REPLAY_CUDA_LIVE_READBACK_H
#define REPLAY_CUDA_LIVE_READBACK_H

#include "replay/cuda/calls.h"

/* After a CALL_READBACK that succeeded. It waits for a copy that goes from the device to the host.
 */
void readback_copy(const Watched *call, const void *parameters);

/* A copy that a graph captured is saved when the program next waits, after launching a graph. */
void readback_launch_graph(void);
void readback_waited(void);

/* Managed memory needs no copy, so it is saved as it is freed; or with 0, all of it at the end. */
void readback_note_managed(CUdeviceptr address, size_t size);
void readback_free_managed(CUdeviceptr address);

#endif
