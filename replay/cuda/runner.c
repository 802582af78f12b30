/* Replays a CUDA capture. Opening a device and timing are the CUDA back end's. */
#include "replay/runner.h"

#include <string.h>

#include "device/cuda/call.h"
#include "replay/cuda/memory.h"
#include "rewrite/control.h"
#include "rewrite/ptx/ptx.h"

enum {
    LOG_BYTES = 2048,
    PORTABLE_CLUSTER = 8,
};

static const Capture *capture;
static int register_cap;
static CUmodule module;
static CUfunction function;
static CUdeviceptr control_block;
static size_t control_block_words;
static CUdeviceptr counters;
static size_t counters_size;

static bool choose_device(const char *device, DeviceInfo *info, GError **error)
{
    int count = 0;
    if (!fpmap_backend.count(&count, error)) {
        return false;
    }
    guint64 chosen = 0;
    if (device && strcmp(device, "cuda") != 0 &&
        !(g_str_has_prefix(device, "cuda:") &&
          g_ascii_string_to_unsigned(device + strlen("cuda:"), 10, 0, G_MAXINT, &chosen, NULL))) {
        return FAIL(error, FAULT_INPUT, "a CUDA recording needs a device such as cuda:0, not '%s'",
                    device);
    }
    if (chosen >= (guint64)count) {
        return FAIL(error, count ? FAULT_INPUT : FAULT_RUN, "there is no cuda:%d among %d GPUs",
                    (int)chosen, count);
    }
    for (int i = count - 1; !device && i >= 0; i--) {
        if (!fpmap_backend.describe(i, info, error)) {
            return false;
        }
        chosen = strcmp(info->name, capture->device) == 0 ? (guint64)i : chosen;
    }
    g_strlcpy(info->backend, "cuda", sizeof info->backend);
    info->index = (int)chosen;
    return fpmap_backend.describe(info->index, info, error);
}

static size_t volume(const size_t extent[3])
{
    return extent[0] * extent[1] * extent[2];
}

/* The most that lets a block launch; or all of a cooperative launch's, which run at once. */
static bool find_register_cap(const DeviceInfo *info, GError **error)
{
    CUdevice device = 0;
    int registers = 0;
    if (!CALL(cuCtxGetDevice, &device) ||
        !CALL(cuDeviceGetAttribute, &registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK,
              device)) {
        return false;
    }
    const size_t units = (size_t)info->units;
    const size_t warp = (size_t)info->warp_size;
    const size_t blocks = capture->cooperative ? (volume(capture->grid) + units - 1) / units : 1;
    const size_t threads = blocks * ((volume(capture->block) + warp - 1) / warp * warp);
    register_cap = ptx_register_cap((size_t)registers, threads);
    return true;
}

static bool runner_open(const Capture *opened, const char *device, DeviceInfo *info, GError **error)
{
    capture = opened;
    return choose_device(device, info, error) && fpmap_backend.open(info->index, error) &&
           find_register_cap(info, error) && memory_open(capture, info->index, error);
}

static bool unload(GError **error)
{
    CUmodule old = g_steal_pointer(&module);
    function = NULL;
    return !old || CALL(cuModuleUnload, old);
}

/* A cap of 0 is none. */
static bool load_module(GBytes *code, int cap, GError **error)
{
    g_autoptr(GString) image =
        g_string_new_len(g_bytes_get_data(code, NULL), (gssize)g_bytes_get_size(code));
    char log[LOG_BYTES] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                              CU_JIT_MAX_REGISTERS};
    void *values[] = {log, GUINT_TO_POINTER(sizeof log - 1), GINT_TO_POINTER(cap)}; /* NOLINT */
    if (!unload(error)) {
        return false;
    }
    g_autoptr(GError) cause = NULL;
    CUmodule loaded = NULL;
    if (!call_check(cuModuleLoadDataEx(&loaded, image->str, cap ? 3 : 2, options, values),
                    "the driver cannot load the code", &cause)) {
        return FAIL(error, FAULT_RUN, "%s%s%s", cause->message, *log ? ": " : "", log);
    }
    module = loaded;
    return CALL(cuModuleGetFunction, &function, module, capture->kernel);
}

/* A cap changes how the compiler schedules, so it is set only where it is needed. */
static bool compile(GBytes *ptx, GError **error)
{
    int registers = 0;
    return load_module(ptx, 0, error) &&
           CALL(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) &&
           (registers <= register_cap || load_module(ptx, register_cap, error));
}

static bool allow_launch(GError **error)
{
    int allowed = 0;
    return CALL(cuFuncGetAttribute, &allowed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                function) &&
           (capture->shared_bytes <= (size_t)allowed ||
            call_check(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          (int)capture->shared_bytes),
                       "this GPU cannot give a block the recorded shared memory", error)) &&
           (volume(capture->cluster) <= PORTABLE_CLUSTER ||
            CALL(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                 1));
}

static bool find_control_block(GBytes *code, size_t words, GError **error)
{
    size_t size = 0;
    control_block = counters = 0;
    control_block_words = words;
    if (words == 0) {
        return true;
    }
    const bool counts = g_strstr_len(g_bytes_get_data(code, NULL), (gssize)g_bytes_get_size(code),
                                     CONTROL_COUNTERS);
    return CALL(cuModuleGetGlobal, &control_block, &size, module, CONTROL_VARIABLE) &&
           (!counts ||
            CALL(cuModuleGetGlobal, &counters, &counters_size, module, CONTROL_COUNTERS));
}

static bool runner_load(GBytes *code, size_t control_words, GError **error)
{
    const bool original = !code && capture->image && load_module(capture->image, 0, NULL);
    return (original || compile(code ? code : capture->code, error)) && allow_launch(error) &&
           find_control_block(code, control_words, error) && memory_bind(module, error);
}

static bool launch(GError **error)
{
    const size_t *grid = capture->grid;
    const size_t *block = capture->block;
    const size_t *cluster = capture->cluster;
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = {.gridDimX = (unsigned)grid[0],
                             .gridDimY = (unsigned)grid[1],
                             .gridDimZ = (unsigned)grid[2],
                             .blockDimX = (unsigned)block[0],
                             .blockDimY = (unsigned)block[1],
                             .blockDimZ = (unsigned)block[2],
                             .sharedMemBytes = (unsigned)capture->shared_bytes,
                             .attrs = attributes};
    if (capture->cooperative) {
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    }
    if (volume(cluster) > 0) {
        attributes[config.numAttrs++] = (CUlaunchAttribute){
            .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            .value.clusterDim = {(unsigned)cluster[0], (unsigned)cluster[1], (unsigned)cluster[2]}};
    }
    return CALL(cuLaunchKernelEx, &config, function, memory_arguments(), NULL);
}

static bool runner_run(uint32_t *control, size_t words, double *seconds, GError **error)
{
    const size_t size = MIN(words, control_block_words) * sizeof *control;
    if (!((!control_block || CALL(cuMemsetD32, control_block, 0, control_block_words)) &&
          (!counters || CALL(cuMemsetD32, counters, 0, counters_size / sizeof(uint32_t))) &&
          (size == 0 || CALL(cuMemcpyHtoD, control_block, control, size)) &&
          memory_restore(error) && fpmap_backend.start_clock(error) && launch(error))) {
        return false;
    }
    if (!fpmap_backend.stop_clock(seconds, error)) {
        g_prefix_error(error, "the kernel failed: ");
        return false;
    }
    return size == 0 || CALL(cuMemcpyDtoH, control, control_block, size);
}

static bool runner_close(GError **error)
{
    return memory_close(error) && unload(error) && fpmap_backend.close(error);
}

const Runner fpmap_runner = {
    .open = runner_open,
    .load = runner_load,
    .run = runner_run,
    .read = memory_read,
    .close = runner_close,
};
