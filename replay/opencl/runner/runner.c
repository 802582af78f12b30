/* opencl-runner.so: runs a capture again through OpenCL. */
#include "replay/runner.h"

#include <string.h>

#include "replay/opencl/runner/memory.h"
#include "replay/opencl/spirv.h"

static struct {
    const Capture *capture;
    Target target;
    Memory *memory;
    cl_program program;
    cl_kernel kernel;
    cl_mem control;
    size_t control_words;
} state;

static void unload(void)
{
    g_clear_pointer(&state.kernel, clReleaseKernel);
    g_clear_pointer(&state.program, clReleaseProgram);
    g_clear_pointer(&state.control, clReleaseMemObject);
}

static bool runner_close(GError **error)
{
    unload();
    g_clear_pointer(&state.memory, memory_free);
    return target_close(&state.target, error);
}

static bool runner_open(const Capture *capture, const char *device, DeviceInfo *info,
                        GError **error)
{
    state.capture = capture;
    const bool opened = target_open(&state.target, capture, device, error);
    *info = state.target.info;
    if (!opened || !(state.memory = memory_new(&state.target, capture, error))) {
        runner_close(NULL);
        return false;
    }
    return true;
}

static bool create_program(GBytes *code, bool is_spirv, GError **error)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(code, &size);
    cl_int status = CL_SUCCESS;
    if (is_spirv && !state.target.take_spirv) {
        return FAIL(error, FAULT_RUN, "%s takes no SPIR-V: `make opencl` installs a PoCL that does",
                    state.target.info.name);
    }
    state.program = is_spirv
                        ? state.target.take_spirv(state.target.context, data, size, &status)
                        : clCreateProgramWithSource(state.target.context, 1, &data, &size, &status);
    return opencl_check(status, "take the kernel's code", error);
}

/* One vendor's options mean nothing to another's compiler. */
static char *portable_options(const char *options)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    GString *line = g_string_new(NULL);
    opencl_add_options(words, options, NULL);
    FOR_EACH (const char, word, words) {
        g_string_append_printf(line, strchr(word, ' ') ? "%.2s\"%s\" " : "%.2s%s ", word, word + 2);
    }
    return g_string_free(line, FALSE);
}

static bool build(const char *options, GError **error)
{
    cl_int status = clBuildProgram(state.program, 1, &state.target.device, options, NULL, NULL);
    if (status == CL_INVALID_BUILD_OPTIONS) {
        g_autofree char *portable = portable_options(options);
        status = clBuildProgram(state.program, 1, &state.target.device, portable, NULL, NULL);
    }
    if (!opencl_check(status, "build the kernel", error)) {
        opencl_append_build_log(clGetProgramBuildInfo, state.program, state.target.device, error);
        return false;
    }
    return true;
}

static bool create_kernel(GError **error)
{
    const Capture *capture = state.capture;
    cl_int status = CL_SUCCESS;
    cl_uint count = 0;
    state.kernel = clCreateKernel(state.program, capture->kernel, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        return FAIL(error, FAULT_INPUT, "the recorded code has no kernel %s", capture->kernel);
    }
    if (!opencl_check(status, "find the kernel", error) ||
        !opencl_check(clGetKernelInfo(state.kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
                      "count the kernel's arguments", error)) {
        return false;
    }
    count -= state.control_words > 0;
    return count == capture->arguments->len ||
           FAIL(error, FAULT_INPUT, "%s takes %u arguments, but the recording has %u",
                capture->kernel, count, capture->arguments->len);
}

static bool pass_control(GError **error)
{
    cl_int status = CL_SUCCESS;
    state.control = clCreateBuffer(state.target.context, CL_MEM_READ_WRITE,
                                   state.control_words * sizeof(uint32_t), NULL, &status);
    return opencl_check(status, "allocate the control block", error) &&
           opencl_check(clSetKernelArg(state.kernel, state.capture->arguments->len, sizeof(cl_mem),
                                       &state.control),
                        "pass the control block", error);
}

static bool runner_load(GBytes *code, size_t control_words, GError **error)
{
    const Capture *capture = state.capture;
    const bool own_spirv = capture->kind == CODE_SPIRV;

    /* Options such as fast math would undo a rewriter's steps, and clang has had the source's. */
    const bool keeps_options = !code || (own_spirv && control_words == 0);
    unload();
    state.control_words = control_words;
    if (create_program(code ? code : capture->code, code || own_spirv, error) &&
        build(keeps_options ? capture->options : "", error) && create_kernel(error) &&
        memory_pass(state.memory, state.kernel, error) &&
        (control_words == 0 || pass_control(error))) {
        return true;
    }
    unload();
    return false;
}

static bool write_control(const uint32_t *control, size_t words, GError **error)
{
    static const uint32_t zero = 0;
    cl_command_queue queue = state.target.queue;
    cl_int status = clEnqueueFillBuffer(queue, state.control, &zero, sizeof zero, 0,
                                        state.control_words * sizeof zero, 0, NULL, NULL);
    if (status == CL_SUCCESS && words > 0) {
        status = clEnqueueWriteBuffer(queue, state.control, CL_TRUE, 0, words * sizeof zero,
                                      control, 0, NULL, NULL);
    }
    return opencl_check(status, "write the control block", error);
}

static bool read_clock(cl_event event, cl_profiling_info moment, cl_ulong *time, GError **error)
{
    return opencl_check(clGetEventProfilingInfo(event, moment, sizeof *time, time, NULL),
                        "time the kernel", error);
}

static bool launch(double *seconds, GError **error)
{
    const Capture *capture = state.capture;
    cl_event event = NULL;
    cl_ulong start = 0;
    cl_ulong end = 0;
    const cl_int status = clEnqueueNDRangeKernel(
        state.target.queue, state.kernel, (cl_uint)capture->dimensions, capture->offset,
        capture->grid, capture->block[0] > 0 ? capture->block : NULL, 0, NULL, &event);
    if (!opencl_check(status, "launch the kernel in its recorded shape", error)) {
        return false;
    }
    const bool ran = opencl_check(clWaitForEvents(1, &event), "run the kernel", error) &&
                     read_clock(event, CL_PROFILING_COMMAND_START, &start, error) &&
                     read_clock(event, CL_PROFILING_COMMAND_END, &end, error);
    clReleaseEvent(event);
    *seconds = (double)(end - start) * 1e-9;
    return ran;
}

static bool runner_run(uint32_t *control, size_t words, double *seconds, GError **error)
{
    if (!state.kernel) {
        return FAIL(error, FAULT_RUN, "no kernel is loaded");
    }
    if (!memory_restore(state.memory, error) ||
        (state.control && !write_control(control, words, error)) || !launch(seconds, error)) {
        return false;
    }
    return !state.control || words == 0 ||
           opencl_check(clEnqueueReadBuffer(state.target.queue, state.control, CL_TRUE, 0,
                                            words * sizeof *control, control, 0, NULL, NULL),
                        "read the control block", error);
}

static bool runner_read(guint allocation, void *to, GError **error)
{
    return memory_read(state.memory, allocation, to, error);
}

__attribute__((visibility("default"))) const Runner fpmap_runner = {
    .open = runner_open,
    .load = runner_load,
    .run = runner_run,
    .read = runner_read,
    .close = runner_close,
};
