/*
 * The PTX that a cubin was assembled from. It is tied to the cubin by the cubin's bytes, and never
 * by a kernel's name, which a JIT compiler gives to many different kernels.
 */
#ifndef REPLAY_CUDA_CUBIN_H
#define REPLAY_CUDA_CUBIN_H

#include "core/fault.h"

/* Adds the text, as GBytes, if it can be found. A linked cubin may have several. */
void cubin_add_ptx(GPtrArray *texts, GBytes *cubin);

#endif
