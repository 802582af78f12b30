#include "replay/opencl/recorder/launch.h"

#include "core/text.h"
#include "replay/opencl/layer/kernels.h"
#include "replay/opencl/layer/launches.h"
#include "replay/opencl/layer/profiling.h"
#include "replay/opencl/layer/programs.h"
#include "replay/opencl/layer/waiting.h"
#include "replay/opencl/recorder/snapshot.h"
#include "replay/recording/recorder.h"

typedef struct {
    LayerLaunch launch;
    cl_event *event;

    bool was_made;
    cl_int status;
} Call;

/* Gives a reference to its event, or NULL if it failed. */
static cl_event make_call(Call *call)
{
    cl_event event = NULL;
    call->was_made = true;
    call->status = layer_launch(&call->launch, &event);
    if (call->status == CL_SUCCESS && call->event) {
        *call->event = event;
        next->clRetainEvent(event);
    }
    return call->status == CL_SUCCESS ? event : NULL;
}

static void add_time(cl_event event, cl_int status G_GNUC_UNUSED, void *name)
{
    recorder_add_time(
        name, profiling_between(event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END));
    next->clReleaseEvent(event);
}

static void time_when_done(cl_event event, const char *name)
{
    if (next->clSetEventCallback(event, CL_COMPLETE, add_time, (char *)name) != CL_SUCCESS) {
        next->clReleaseEvent(event);
    }
}

static bool describe_shape(const Call *call, Capture *capture, GError **error)
{
    const bool is_valid =
        call->launch.global && call->launch.dimensions >= 1 && call->launch.dimensions <= 3;
    capture->dimensions = is_valid ? (int)call->launch.dimensions : 0;
    for (int i = 0; i < capture->dimensions; i++) {
        capture->grid[i] = call->launch.global[i];
        capture->block[i] = call->launch.local ? call->launch.local[i] : 0;
        capture->offset[i] = call->launch.offset ? call->launch.offset[i] : 0;
    }
    return (is_valid && capture_threads(capture) > 0) ||
           FAIL(error, FAULT_RUN, "it has no work-items: choose another launch with --skip");
}

static Snapshot *describe(const Call *call, Capture *capture, GError **error)
{
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_program program = kernels_program(call->launch.kernel);
    char name[1024] = "";
    g_autoptr(GArray) arguments = kernels_arguments(call->launch.kernel);
    if (!opencl_check(next->clGetCommandQueueInfo(call->launch.queue, CL_QUEUE_CONTEXT,
                                                  sizeof(cl_context), &context, NULL),
                      "find the queue's context", error) ||
        !opencl_check(next->clGetCommandQueueInfo(call->launch.queue, CL_QUEUE_DEVICE,
                                                  sizeof(cl_device_id), &device, NULL),
                      "find the queue's device", error) ||
        !opencl_check(next->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL),
                      "name the device", error) ||
        !programs_describe(program, capture, error) || !describe_shape(call, capture, error)) {
        return NULL;
    }
    capture->device = g_strstrip(text_one_line(name));
    capture->sub_group = layer_sub_group_size(&call->launch, device);
    return snapshot_new(context, device, call->launch.kernel, arguments, capture, error);
}

/* A marker waits for all that the kernel would, in either kind of queue, and holds nothing up. */
static bool wait_for_turn(const Call *call, GError **error)
{
    cl_event marker = NULL;
    return opencl_check(next->clEnqueueMarkerWithWaitList(call->launch.queue,
                                                          call->launch.event_count,
                                                          call->launch.events, &marker),
                        "wait for the commands before it", error) &&
           waiting_finish(call->launch.queue, marker, error);
}

static bool run(Call *call, GError **error)
{
    const char *name = kernels_name(call->launch.kernel);
    cl_event event = make_call(call);
    if (!opencl_check(call->status, "launch it, recorded or not", error)) {
        return false;
    }
    next->clRetainEvent(event);
    if (!waiting_finish(call->launch.queue, event, error)) {
        time_when_done(event, name);
        return false;
    }
    add_time(event, CL_COMPLETE, (char *)name);
    return true;
}

static bool take_capture(Call *call, Capture *capture, GError **error)
{
    if (!gate_close(error)) {
        return false;
    }
    g_autoptr(Snapshot) snapshot = describe(call, capture, error);
    const bool taken = snapshot && wait_for_turn(call, error) &&
                       snapshot_take_before(snapshot, error) && run(call, error) &&
                       snapshot_take_after(snapshot, error);
    gate_open();
    return taken;
}

static void record(Call *call, const char *name, long number)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Capture) capture = capture_new();
    capture->kernel = g_strdup(name);
    capture->number = number;
    capture->readbacks = recorder_readbacks();
    if (take_capture(call, capture, &error)) {
        recorder_save(capture);
    } else {
        recorder_refuse(name, number, error);
    }
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local,
                             cl_uint event_count, const cl_event *events, cl_event *event)
{
    Call call = {{queue, kernel, dimensions, offset, global, local, event_count, events},
                 .event = event};
    const char *name = kernels_name(kernel);
    long number = 0;
    uint64_t threads = 1;
    for (cl_uint i = 0; global && i < MIN(dimensions, 3); i++) {
        threads *= global[i];
    }
    if (name && recorder_wants(name, threads, &number)) {
        record(&call, name, number);
    }
    if (!call.was_made) {
        const bool entered = gate_enter();
        cl_event made = make_call(&call);
        gate_leave(entered);
        if (made) {
            time_when_done(made, name ? name : "a kernel");
        }
    }
    return call.status;
}

static void refuse_command(const char *name)
{
    long number = 0;
    if (recorder_wants(name, 1, &number)) {
        g_autoptr(GError) reason = NULL;
        FAULT_SET(&reason, FAULT_RUN,
                  "it is in a command buffer or a SYCL graph, where memory cannot be copied round "
                  "it: enqueue it directly");
        recorder_refuse(name, number, reason);
    }
}

void launch_install(cl_icd_dispatch *table)
{
    launches_install(table, enqueue_kernel, refuse_command);
}
