/* The control blocks (rewrite/control.h) of the swapped modules, one in each context that has it.
 */
#ifndef REPLAY_CUDA_LIVE_CONTROLS_H
#define REPLAY_CUDA_LIVE_CONTROLS_H

#include "replay/cuda/modules.h"

/*
 * Finds a swapped module's in the current context, before a kernel of it is launched. That fails if
 * the driver has loaded the program's own code after all.
 */
bool controls_add(Module *module, GError **error);

/*
 * A graph's kernels have the same %gridid every time that it is launched. This tells its launches
 * apart, by setting the epoch of every block in the current context, in the order of the stream.
 */
void controls_set_epoch(uint32_t epoch, CUstream stream);

/* Passes on what the blocks have to tell. */
void controls_read(void);

/* Before a module is unloaded; and with NULL, after a call that may have reset a primary context.
 */
void controls_forget(const Module *module);

/* Before a context is destroyed by its handle. */
void controls_forget_context(CUcontext context);

#endif
