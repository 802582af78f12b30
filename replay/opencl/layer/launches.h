/* OpenCL's three ways to launch a kernel, brought down to what each plug-in does of its own. */
#ifndef REPLAY_OPENCL_LAYER_LAUNCHES_H
#define REPLAY_OPENCL_LAYER_LAUNCHES_H

#include "replay/opencl/layer/layer.h"

/* As clEnqueueNDRangeKernel. */
typedef cl_int EnqueueKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local,
                             cl_uint event_count, const cl_event *events, cl_event *event);

/* `refuse` gets the name of a kernel that is added to a command buffer, which then runs as it is.
 */
void launches_install(cl_icd_dispatch *table, EnqueueKernel *enqueue,
                      void (*refuse)(const char *name));

#endif
