/*
 * A capture's allocations on a device. OpenCL cannot be asked for the recorded addresses, so every
 * aligned word that holds one is moved on the way in, and moved back on the way out.
 */
#ifndef REPLAY_OPENCL_RUNNER_MEMORY_H
#define REPLAY_OPENCL_RUNNER_MEMORY_H

#include "replay/opencl/runner/target.h"

typedef struct Memory Memory;

/* Both must outlive it. */
Memory *memory_new(const Target *target, const Capture *capture, GError **error);
void memory_free(Memory *memory);

/* Sets all of the capture's arguments. */
bool memory_pass(Memory *memory, cl_kernel kernel, GError **error);

/* Puts every allocation back as it was before the launch. */
bool memory_restore(const Memory *memory, GError **error);

bool memory_read(const Memory *memory, guint allocation, void *to, GError **error);

#endif
