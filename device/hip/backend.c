/* AMD GPUs through HIP. Built for HIP's NVIDIA platform, the same code drives an NVIDIA GPU. */
#include "device/backend.h"

/* Last, since it defines __noinline__ in a way that GLib's headers cannot bear. */
#include <hip/hip_runtime_api.h>

static hipEvent_t started;
static hipEvent_t stopped;
static hipStream_t aside;

static bool check(hipError_t result, const char *call, GError **error)
{
    return result == hipSuccess ||
           FAIL(error, result == hipErrorOutOfMemory ? FAULT_NO_MEMORY : FAULT_RUN, "%s: %s", call,
                hipGetErrorString(result));
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function, error)

static bool hip_count(int *count, GError **error)
{
    return CALL(hipGetDeviceCount, count);
}

#if defined(__HIP_PLATFORM_NVIDIA__)
static bool describe_platform(const hipDeviceProp_t *properties, const hipUUID *uuid,
                              DeviceInfo *info, GError **error G_GNUC_UNUSED)
{
    g_snprintf(info->architecture, sizeof info->architecture, "sm_%d%d", properties->major,
               properties->minor);
    g_snprintf(info->driver, sizeof info->driver, "HIP %d.%d", HIP_VERSION_MAJOR,
               HIP_VERSION_MINOR);
    backend_format_uuid(info, uuid->bytes);
    info->timer_hz = 1e9;
    info->cycle_counter = true;
    return true;
}
#else
/*
 * AMD's UUID is text: the 16 digits that rocminfo shows, or XX for every card that has none. Ranks
 * would take such cards for one, so those go by their slots.
 */
static void identify(const hipDeviceProp_t *properties, const hipUUID *uuid, DeviceInfo *info)
{
    if (g_ascii_isxdigit(uuid->bytes[0])) {
        g_snprintf(info->uuid, sizeof info->uuid, "%.*s", (int)sizeof uuid->bytes, uuid->bytes);
    } else {
        g_snprintf(info->uuid, sizeof info->uuid, "pci-%04x:%02x:%02x", properties->pciDomainID,
                   properties->pciBusID, properties->pciDeviceID);
    }
}

static bool describe_platform(const hipDeviceProp_t *properties, const hipUUID *uuid,
                              DeviceInfo *info, GError **error)
{
    int version = 0;
    if (!CALL(hipRuntimeGetVersion, &version)) {
        return false;
    }
    g_strlcpy(info->architecture, properties->gcnArchName, sizeof info->architecture);
    g_snprintf(info->driver, sizeof info->driver, "HIP %d.%d", version / 10000000,
               version / 100000 % 100);
    identify(properties, uuid, info);
    /* From gfx1030 on, compilers may read a counter of 20 bits, which wraps in a millisecond. */
    info->cycle_counter = 10 * properties->major + properties->minor < 103;
#if HIP_VERSION_MAJOR >= 6
    int kilohertz = 0;
    if (!CALL(hipDeviceGetAttribute, &kilohertz, hipDeviceAttributeWallClockRate, info->index)) {
        return false;
    }
    info->timer_hz = kilohertz * 1e3;
#endif
    return true;
}
#endif

static bool hip_describe(int index, DeviceInfo *info, GError **error)
{
    hipDeviceProp_t properties;
    hipDevice_t device = 0;
    hipUUID uuid;
    if (!(CALL(hipInit, 0) && CALL(hipGetDeviceProperties, &properties, index) &&
          CALL(hipDeviceGet, &device, index) && CALL(hipDeviceGetUuid, &uuid, device))) {
        return false;
    }
    g_strlcpy(info->name, properties.name, sizeof info->name);
    info->units = properties.multiProcessorCount; /* on RDNA, each is a pair of compute units */
    info->warp_size = properties.warpSize;
    info->threads_per_unit = properties.maxThreadsPerMultiProcessor;
    info->clock_hz = properties.clockRate * 1e3;
    info->shared_bytes = (int)properties.sharedMemPerBlock;
    info->memory_bytes = (double)properties.totalGlobalMem;
    return describe_platform(&properties, &uuid, info, error);
}

static bool hip_open(int index, GError **error)
{
    return CALL(hipInit, 0) && CALL(hipSetDevice, index) &&
           CALL(hipStreamCreateWithFlags, &aside, hipStreamNonBlocking) &&
           CALL(hipEventCreate, &started) && CALL(hipEventCreate, &stopped);
}

static bool hip_close(GError **error)
{
    return CALL(hipStreamDestroy, aside) && CALL(hipEventDestroy, started) &&
           CALL(hipEventDestroy, stopped);
}

static bool hip_load(const void *image, size_t size G_GNUC_UNUSED, void **module, GError **error)
{
    return CALL(hipModuleLoadData, (hipModule_t *)module, image);
}

static bool hip_unload(void *module, GError **error)
{
    return CALL(hipModuleUnload, module);
}

static bool hip_find_kernel(void *module, const char *name, void **kernel, GError **error)
{
    return CALL(hipModuleGetFunction, (hipFunction_t *)kernel, module, name);
}

static bool hip_residency(void *kernel, int block, int *blocks, GError **error)
{
    int largest = 0;
    *blocks = 0;
    return CALL(hipFuncGetAttribute, &largest, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel) &&
           (block > largest ||
            CALL(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, blocks, kernel, block, 0));
}

static bool hip_allocate(size_t size, void **memory, GError **error)
{
    return CALL(hipMalloc, memory, size);
}

static bool hip_release(void *memory, GError **error)
{
    return CALL(hipFree, memory);
}

static bool hip_fill(void *memory, unsigned char byte, size_t size, GError **error)
{
    return CALL(hipMemset, memory, byte, size);
}

static bool hip_upload(void *memory, const void *from, size_t size, GError **error)
{
    return CALL(hipMemcpy, memory, from, size, hipMemcpyHostToDevice);
}

static bool hip_download(void *to, const void *memory, size_t size, GError **error)
{
    return CALL(hipMemcpy, to, memory, size, hipMemcpyDeviceToHost);
}

static bool hip_copy(void *to, const void *memory, size_t size, GError **error)
{
    return CALL(hipMemcpy, to, memory, size, hipMemcpyDeviceToDevice);
}

static bool hip_pin(void *memory, size_t size, GError **error)
{
    return size > 0 ? CALL(hipHostRegister, memory, size, hipHostRegisterDefault)
                    : CALL(hipHostUnregister, memory);
}

static bool hip_copy_aside(void *to, const void *from, size_t size, GError **error)
{
    return CALL(hipMemcpyAsync, to, from, size, hipMemcpyDefault, aside) &&
           CALL(hipStreamSynchronize, aside);
}

static bool hip_start_clock(GError **error)
{
    return CALL(hipEventRecord, started, NULL);
}

static bool hip_enqueue(const Launch *launch, GError **error)
{
    const Extent grid = launch->grid;
    const Extent block = launch->block;
    return CALL(hipModuleLaunchKernel, launch->kernel, (unsigned)grid.x, (unsigned)grid.y,
                (unsigned)grid.z, (unsigned)block.x, (unsigned)block.y, (unsigned)block.z,
                (unsigned)launch->shared_bytes, NULL, launch->arguments, NULL);
}

static bool hip_stop_clock(double *seconds, GError **error)
{
    float milliseconds = 0;
    const bool ran = CALL(hipEventRecord, stopped, NULL) && CALL(hipEventSynchronize, stopped) &&
                     CALL(hipEventElapsedTime, &milliseconds, started, stopped);
    *seconds = (double)milliseconds * 1e-3;
    return ran;
}

const Backend fpmap_backend = {
    .count = hip_count,
    .describe = hip_describe,
    .open = hip_open,
    .close = hip_close,
    .load = hip_load,
    .unload = hip_unload,
    .find_kernel = hip_find_kernel,
    .residency = hip_residency,
    .allocate = hip_allocate,
    .release = hip_release,
    .fill = hip_fill,
    .upload = hip_upload,
    .download = hip_download,
    .copy = hip_copy,
    .pin = hip_pin,
    .copy_aside = hip_copy_aside,
    .start_clock = hip_start_clock,
    .enqueue = hip_enqueue,
    .stop_clock = hip_stop_clock,
};
