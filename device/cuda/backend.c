/* NVIDIA GPUs, through the CUDA driver API. */
#include <stdint.h>

#include "device/backend.h"
#include "device/cuda/call.h"

static CUdevice opened;
static CUevent started;
static CUevent stopped;
static CUstream aside;

/* A kernel has to ask for more. */
enum {
    USUAL_SHARED_BYTES = 48 << 10
};

#define ATTRIBUTE(value, name) CALL(cuDeviceGetAttribute, value, CU_DEVICE_ATTRIBUTE_##name, device)

static CUdeviceptr address_of(const void *memory)
{
    return (CUdeviceptr)(uintptr_t)memory;
}

static bool cuda_count(int *count, GError **error)
{
    return CALL(cuInit, 0) && CALL(cuDeviceGetCount, count);
}

/* Before CUDA 13, plain cuDeviceGetUuid gives every MIG instance of a card the same UUID. */
static bool cuda_describe(int index, DeviceInfo *info, GError **error)
{
    CUdevice device = 0;
    CUuuid uuid;
    size_t memory = 0;
    int major = 0;
    int minor = 0;
    int kilohertz = 0;
    int driver = 0;
    if (!(CALL(cuDeviceGet, &device, index) &&
          CALL(cuDeviceGetName, info->name, sizeof info->name, device) &&
          CALL(cuDeviceGetUuid_v2, &uuid, device) && CALL(cuDeviceTotalMem, &memory, device) &&
          CALL(cuDriverGetVersion, &driver) && ATTRIBUTE(&major, COMPUTE_CAPABILITY_MAJOR) &&
          ATTRIBUTE(&minor, COMPUTE_CAPABILITY_MINOR) && ATTRIBUTE(&kilohertz, CLOCK_RATE) &&
          ATTRIBUTE(&info->units, MULTIPROCESSOR_COUNT) && ATTRIBUTE(&info->warp_size, WARP_SIZE) &&
          ATTRIBUTE(&info->shared_bytes, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) &&
          ATTRIBUTE(&info->threads_per_unit, MAX_THREADS_PER_MULTIPROCESSOR))) {
        return false;
    }
    g_snprintf(info->architecture, sizeof info->architecture, "sm_%d%d", major, minor);
    g_snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", driver / 1000, driver % 1000 / 10);
    backend_format_uuid(info, uuid.bytes);
    info->clock_hz = kilohertz * 1e3;
    info->timer_hz = 1e9;
    info->cycle_counter = true;
    info->memory_bytes = (double)memory;
    return true;
}

static bool cuda_open(int index, GError **error)
{
    CUcontext context = NULL;
    return CALL(cuInit, 0) && CALL(cuDeviceGet, &opened, index) &&
           CALL(cuDevicePrimaryCtxRetain, &context, opened) && CALL(cuCtxSetCurrent, context) &&
           CALL(cuStreamCreate, &aside, CU_STREAM_NON_BLOCKING) &&
           CALL(cuEventCreate, &started, CU_EVENT_DEFAULT) &&
           CALL(cuEventCreate, &stopped, CU_EVENT_DEFAULT);
}

static bool cuda_close(GError **error)
{
    return CALL(cuStreamDestroy, aside) && CALL(cuEventDestroy, started) &&
           CALL(cuEventDestroy, stopped) && CALL(cuDevicePrimaryCtxRelease, opened);
}

static bool cuda_load(const void *image, size_t size G_GNUC_UNUSED, void **module, GError **error)
{
    return CALL(cuModuleLoadData, (CUmodule *)module, image);
}

static bool cuda_unload(void *module, GError **error)
{
    return CALL(cuModuleUnload, module);
}

static bool cuda_find_kernel(void *module, const char *name, void **kernel, GError **error)
{
    return CALL(cuModuleGetFunction, (CUfunction *)kernel, module, name);
}

static bool cuda_residency(void *kernel, int block, int *blocks, GError **error)
{
    int largest = 0;
    *blocks = 0;
    return CALL(cuFuncGetAttribute, &largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel) &&
           (block > largest ||
            CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, kernel, block, 0));
}

static bool cuda_allocate(size_t size, void **memory, GError **error)
{
    CUdeviceptr address = 0;
    const bool allocated = CALL(cuMemAlloc, &address, size);
    *memory = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): only a handle */
    return allocated;
}

static bool cuda_release(void *memory, GError **error)
{
    return CALL(cuMemFree, address_of(memory));
}

static bool cuda_fill(void *memory, unsigned char byte, size_t size, GError **error)
{
    return CALL(cuMemsetD8, address_of(memory), byte, size);
}

static bool cuda_upload(void *memory, const void *from, size_t size, GError **error)
{
    return CALL(cuMemcpyHtoD, address_of(memory), from, size);
}

static bool cuda_download(void *to, const void *memory, size_t size, GError **error)
{
    return CALL(cuMemcpyDtoH, to, address_of(memory), size);
}

static bool cuda_copy(void *to, const void *memory, size_t size, GError **error)
{
    return CALL(cuMemcpyDtoD, address_of(to), address_of(memory), size);
}

static bool cuda_pin(void *memory, size_t size, GError **error)
{
    return size > 0 ? CALL(cuMemHostRegister, memory, size, 0) : CALL(cuMemHostUnregister, memory);
}

static bool cuda_copy_aside(void *to, const void *from, size_t size, GError **error)
{
    return CALL(cuMemcpyAsync, address_of(to), address_of(from), size, aside) &&
           CALL(cuStreamSynchronize, aside);
}

static bool cuda_start_clock(GError **error)
{
    return CALL(cuEventRecord, started, NULL);
}

static bool cuda_enqueue(const Launch *launch, GError **error)
{
    const Extent grid = launch->grid;
    const Extent block = launch->block;
    return (launch->shared_bytes <= USUAL_SHARED_BYTES ||
            CALL(cuFuncSetAttribute, launch->kernel,
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, launch->shared_bytes)) &&
           CALL(cuLaunchKernel, launch->kernel, (unsigned)grid.x, (unsigned)grid.y,
                (unsigned)grid.z, (unsigned)block.x, (unsigned)block.y, (unsigned)block.z,
                (unsigned)launch->shared_bytes, NULL, launch->arguments, NULL);
}

static bool cuda_stop_clock(double *seconds, GError **error)
{
    float milliseconds = 0;
    const bool ran = CALL(cuEventRecord, stopped, NULL) && CALL(cuEventSynchronize, stopped) &&
                     CALL(cuEventElapsedTime, &milliseconds, started, stopped);
    *seconds = (double)milliseconds * 1e-3;
    return ran;
}

const Backend fpmap_backend = {
    .count = cuda_count,
    .describe = cuda_describe,
    .open = cuda_open,
    .close = cuda_close,
    .load = cuda_load,
    .unload = cuda_unload,
    .find_kernel = cuda_find_kernel,
    .residency = cuda_residency,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .fill = cuda_fill,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .pin = cuda_pin,
    .copy_aside = cuda_copy_aside,
    .start_clock = cuda_start_clock,
    .enqueue = cuda_enqueue,
    .stop_clock = cuda_stop_clock,
};
