/* The rewritten twin of one of the program's modules, on one device, and its control block. */
#ifndef REPLAY_OPENCL_EXEC_TWIN_H
#define REPLAY_OPENCL_EXEC_TWIN_H

#include "replay/live/store.h"
#include "replay/opencl/layer/layer.h"

typedef struct Twin Twin;

/* `capture` is code_find's. */
Twin *twin_new(cl_context context, cl_device_id device, const ModuleCode *module,
               const Capture *capture, GError **error);
Twin *twin_ref(Twin *twin);
void twin_unref(Twin *twin);

const Rebuilt *twin_rebuilt(const Twin *twin);

/* A new handle, which the caller releases. */
cl_kernel twin_kernel(const Twin *twin, const char *name, GError **error);

/*
 * Enqueues a kernel of the twin in place of the launch's own, as launch `number`, and gives its
 * event. Only one thread at a time may do so.
 */
cl_event twin_launch(Twin *twin, cl_kernel kernel, const LayerLaunch *launch, long number,
                     GError **error);

/* Reports whatever is new in the control block. It waits, so no callback may call it. */
void twin_listen(Twin *twin);

#endif
