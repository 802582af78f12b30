#include "replay/opencl/layer/launches.h"

#include "replay/opencl/layer/kernels.h"

/* clCommandNDRangeKernelKHR is provisional, and the names of its types differ among the headers. */
typedef cl_int CommandKernel(void *buffer, cl_command_queue queue, const void *properties,
                             cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint point_count,
                             const cl_uint *points, cl_uint *point, void *command);

static EnqueueKernel *enqueue_kernel;
static void (*refuse_command)(const char *name);

/* OpenCL defines it as this launch. */
static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint event_count,
                           const cl_event *events, cl_event *event)
{
    static const size_t one = 1;
    return enqueue_kernel(queue, kernel, 1, NULL, &one, &one, event_count, events, event);
}

static cl_int command_kernel(void *buffer, cl_command_queue queue, const void *properties,
                             cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint point_count,
                             const cl_uint *points, cl_uint *point, void *command)
{
    const char *name = kernels_name(kernel);
    if (!name) {
        return CL_INVALID_KERNEL;
    }
    refuse_command(name);
    CommandKernel *add = (CommandKernel *)layer_find_extension(layer_context_of(kernel),
                                                               "clCommandNDRangeKernelKHR");
    return add ? add(buffer, queue, properties, kernel, dimensions, offset, global, local,
                     point_count, points, point, command)
               : CL_INVALID_OPERATION;
}

void launches_install(cl_icd_dispatch *table, EnqueueKernel *enqueue,
                      void (*refuse)(const char *name))
{
    enqueue_kernel = enqueue;
    refuse_command = refuse;
    table->clEnqueueNDRangeKernel = enqueue;
    table->clEnqueueTask = enqueue_task;
    WRAP_EXTENSION(clCommandNDRangeKernelKHR, command_kernel);
}
