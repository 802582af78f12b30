#include "replay/opencl/exec/queues.h"

#include "replay/opencl/exec/pending.h"

static cl_int collect_after(cl_int status)
{
    pending_collect();
    return status;
}

static cl_int finish(cl_command_queue queue)
{
    return collect_after(next->clFinish(queue));
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    return collect_after(next->clWaitForEvents(count, events));
}

/* A program may wait by asking until the answer is "complete". */
static cl_int get_event_info(cl_event event, cl_event_info question, size_t room, void *answer,
                             size_t *size)
{
    const cl_int status = next->clGetEventInfo(event, question, room, answer, size);
    const bool has_ended = status == CL_SUCCESS && question == CL_EVENT_COMMAND_EXECUTION_STATUS &&
                           answer && *(const cl_int *)answer <= CL_COMPLETE;
    return has_ended ? collect_after(status) : status;
}

static cl_int release_queue(cl_command_queue queue)
{
    pending_collect();
    return next->clReleaseCommandQueue(queue);
}

void queues_install(cl_icd_dispatch *table)
{
    table->clReleaseCommandQueue = release_queue;
    table->clGetEventInfo = get_event_info;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
}
