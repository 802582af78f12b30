/* Which kernels a program launches, and whether each runs rewritten. */
#ifndef REPLAY_CUDA_LIVE_KERNELS_H
#define REPLAY_CUDA_LIVE_KERNELS_H

#include "replay/cuda/calls.h"

/* The calls that put a kernel in a graph with no launch to capture; 0 ends them. */
extern const CUpti_CallbackId kernels_graph_calls[];

/* Of one of those. The handle is NULL for a node that is no kernel, and for any other call. */
LaunchCall kernels_read_node(CUpti_CallbackId call, const void *parameters);

/* Takes a launch that is about to be made, and says whether its module was swapped. */
bool kernels_note(const LaunchCall *launch, uint32_t context);

/* After a module or a context has gone, since the driver will use its handles again. */
void kernels_forget(void);

#endif
