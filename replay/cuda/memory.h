/*
 * A capture's memory on the device that replays it. Variables move with each module, and so does
 * anything whose recorded address is taken; every aligned word that points at those is translated.
 */
#ifndef REPLAY_CUDA_MEMORY_H
#define REPLAY_CUDA_MEMORY_H

#include <cuda.h>

#include "replay/recording/capture.h"

/* Close it even if this fails. */
bool memory_open(const Capture *capture, int device, GError **error);

/* Finds the variables of a module that has just been loaded. */
bool memory_bind(CUmodule module, GError **error);

/* A pointer to each argument, good until the next module. */
void **memory_arguments(void);

/* As it was before the launch. */
bool memory_restore(GError **error);

bool memory_read(guint allocation, void *to, GError **error);

bool memory_close(GError **error);

#endif
