#include "replay/opencl/exec/twin.h"

#include "replay/live/agent.h"
#include "replay/opencl/exec/code.h"
#include "replay/opencl/layer/kernels.h"
#include "replay/opencl/layer/module.h"
#include "replay/opencl/layer/waiting.h"
#include "rewrite/control.h"

struct Twin {
    Rebuilt *rebuilt;
    cl_context context;
    cl_device_id device;
    cl_program program;
    bool uses_sub_groups;

    /* The rest is there only if it has a control block. */
    cl_command_queue queue; /* the layer's own, which never waits for the program */
    cl_kernel writer;
    cl_kernel reader;
    uint32_t *words;   /* that the block starts with */
    cl_event started;  /* when it has them */
    cl_event previous; /* the latest launch, if launches write their epoch */
    uint32_t seen[CONTROL_SITES];
};

static void clear_twin(void *data)
{
    Twin *twin = data;
    g_clear_pointer(&twin->previous, next->clReleaseEvent);
    g_clear_pointer(&twin->started, next->clReleaseEvent);
    g_clear_pointer(&twin->reader, next->clReleaseKernel);
    g_clear_pointer(&twin->writer, next->clReleaseKernel);
    g_clear_pointer(&twin->queue, next->clReleaseCommandQueue);
    g_clear_pointer(&twin->program, next->clReleaseProgram);
    g_clear_pointer(&twin->rebuilt, rebuilt_free);
    g_free(twin->words);
}

Twin *twin_ref(Twin *twin)
{
    return g_atomic_rc_box_acquire(twin);
}

void twin_unref(Twin *twin)
{
    g_atomic_rc_box_release_full(twin, clear_twin);
}

const Rebuilt *twin_rebuilt(const Twin *twin)
{
    return twin->rebuilt;
}

cl_kernel twin_kernel(const Twin *twin, const char *name, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = next->clCreateKernel(twin->program, name, &status);
    return opencl_check(status, "find the kernel in the rewritten code", error) ? kernel : NULL;
}

/* Work-groups of one, since a driver may compile a kernel anew for each size that it meets. */
static cl_int enqueue_copier(cl_command_queue queue, cl_kernel copier, cl_mem buffer, size_t words,
                             const GArray *waits, cl_event *event)
{
    const cl_uint count = waits ? waits->len : 0;
    const cl_int status = next->clSetKernelArg(copier, 0, sizeof(cl_mem), &buffer);
    return status != CL_SUCCESS
               ? status
               : next->clEnqueueNDRangeKernel(queue, copier, 1, NULL, &words, &(size_t){1}, count,
                                              count > 0 ? (void *)waits->data : NULL, event);
}

/* Writes the block's first words, without waiting for that. */
static cl_event write_control(const Twin *twin, cl_command_queue queue, size_t words,
                              const GArray *waits, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_event event = NULL;
    cl_mem buffer = next->clCreateBuffer(twin->context, CL_MEM_COPY_HOST_PTR,
                                         words * sizeof *twin->words, twin->words, &status);
    if (buffer) {
        status = enqueue_copier(queue, twin->writer, buffer, words, waits, &event);
        next->clReleaseMemObject(buffer);
    }
    return opencl_check(status, "write the control block", error) ? event : NULL;
}

static bool start_control(Twin *twin, GError **error)
{
    cl_int status = CL_SUCCESS;
    twin->queue = next->clCreateCommandQueue(twin->context, twin->device, 0, &status);
    return opencl_check(status, "make a queue for the control block", error) &&
           (twin->writer = twin_kernel(twin, CONTROL_WRITER, error)) &&
           (twin->reader = twin_kernel(twin, CONTROL_READER, error)) &&
           (twin->words = agent_start_control(twin->rebuilt, 0, error)) &&
           (twin->started =
                write_control(twin, twin->queue, twin->rebuilt->control_words, NULL, error)) &&
           opencl_check(next->clFlush(twin->queue), "write the control block", error);
}

/* Options such as fast math would undo a rewriter's steps, and clang has had the source's. */
static bool build(Twin *twin, const Capture *capture, GError **error)
{
    const bool has_steps = twin->rebuilt->control_words > 0;
    const char *options = capture->kind == CODE_SPIRV && !has_steps ? capture->options : "";
    twin->program = code_build(twin->context, twin->device, twin->rebuilt->image, options, error);
    return twin->program && (!has_steps || start_control(twin, error));
}

Twin *twin_new(cl_context context, cl_device_id device, const ModuleCode *module,
               const Capture *capture, GError **error)
{
    Twin *twin = g_atomic_rc_box_new0(Twin);
    twin->context = context;
    twin->device = device;
    twin->uses_sub_groups = module_uses_sub_groups(module->code);
    twin->rebuilt = agent_rebuild(module, error);
    if (!twin->rebuilt || !build(twin, capture, error)) {
        g_clear_pointer(&twin, twin_unref);
    }
    return twin;
}

/* Steps take registers, and a driver may answer that with narrower sub-groups. */
static bool check_sub_groups(const Twin *twin, cl_kernel kernel, const LayerLaunch *launch,
                             GError **error)
{
    LayerLaunch swapped = *launch;
    swapped.kernel = kernel;
    const size_t own = twin->uses_sub_groups ? layer_sub_group_size(launch, twin->device) : 0;
    const size_t size = own > 0 ? layer_sub_group_size(&swapped, twin->device) : 0;
    return size == own || FAIL(error, FAULT_RUN,
                               "its sub-groups would be of %zu and not of %zu; fix their size in "
                               "the source, with reqd_sub_group_size",
                               size, own);
}

static bool needs_epoch(const Twin *twin)
{
    const Recipe *recipe = &agent_order()->recipe;
    return twin->started && (recipe->watched || recipe->mode.noise != NOISE_NONE);
}

/*
 * The launches of a module share one epoch, so each follows the last, whatever their queues. That
 * one may be waiting for a user event, though, which the program completes only after this one.
 */
static void follow_previous(const Twin *twin, cl_command_queue queue, GArray *waits)
{
    cl_command_queue other = NULL;
    if (twin->previous && !waiting_has_user_events() &&
        next->clGetEventInfo(twin->previous, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                             &other, NULL) == CL_SUCCESS &&
        (other == queue || waiting_progress(twin->previous) != CL_QUEUED ||
         next->clFlush(other) == CL_SUCCESS)) {
        g_array_append_val(waits, twin->previous);
    }
}

static cl_event enqueue(cl_kernel kernel, const LayerLaunch *launch, const GArray *waits,
                        GError **error)
{
    LayerLaunch swapped = *launch;
    swapped.kernel = kernel;
    swapped.event_count = waits->len;
    swapped.events = waits->len > 0 ? (void *)waits->data : NULL;
    cl_event event = NULL;
    return opencl_check(layer_launch(&swapped, &event), "launch it", error) ? event : NULL;
}

static cl_event enqueue_with_epoch(Twin *twin, cl_kernel kernel, const LayerLaunch *launch,
                                   GArray *waits, GError **error)
{
    follow_previous(twin, launch->queue, waits);
    cl_event written = write_control(twin, launch->queue, CONTROL_EPOCH + 1, waits, error);
    if (!written) {
        return NULL;
    }
    g_array_append_val(waits, written);
    cl_event event = enqueue(kernel, launch, waits, error);
    next->clReleaseEvent(written);
    if (event && next->clRetainEvent(event) == CL_SUCCESS) {
        g_clear_pointer(&twin->previous, next->clReleaseEvent);
        twin->previous = event;
    }
    return event;
}

cl_event twin_launch(Twin *twin, cl_kernel kernel, const LayerLaunch *launch, long number,
                     GError **error)
{
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(cl_event));
    g_array_append_vals(waits, launch->events, launch->event_count);
    g_array_append_vals(waits, &twin->started, twin->started != NULL);
    if (!opencl_check(kernels_pass_on(launch->kernel, kernel), "give it its arguments", error) ||
        !check_sub_groups(twin, kernel, launch, error)) {
        return NULL;
    }
    if (!needs_epoch(twin)) {
        return enqueue(kernel, launch, waits, error);
    }
    twin->words[CONTROL_EPOCH] = (uint32_t)number;
    return enqueue_with_epoch(twin, kernel, launch, waits, error);
}

static bool read_control(const Twin *twin, uint32_t *words, size_t count, GError **error)
{
    cl_int status = CL_SUCCESS;
    const size_t size = count * sizeof *words;
    cl_mem buffer = next->clCreateBuffer(twin->context, CL_MEM_READ_WRITE, size, NULL, &status);
    if (buffer) {
        status = enqueue_copier(twin->queue, twin->reader, buffer, count, NULL, NULL);
    }
    if (status == CL_SUCCESS) {
        status =
            next->clEnqueueReadBuffer(twin->queue, buffer, CL_TRUE, 0, size, words, 0, NULL, NULL);
    }
    g_clear_pointer(&buffer, next->clReleaseMemObject);
    return opencl_check(status, "read the control block", error);
}

void twin_listen(Twin *twin)
{
    g_autoptr(GError) error = NULL;
    uint32_t header[CONTROL_SITES];
    if (read_control(twin, header, CONTROL_SITES, &error) && agent_has_news(header, twin->seen)) {
        g_autofree uint32_t *words = g_new(uint32_t, twin->rebuilt->control_words);
        if (read_control(twin, words, twin->rebuilt->control_words, &error)) {
            agent_report_control(twin->rebuilt, words);
        }
    }
    if (error) {
        agent_fault(error);
    }
}
