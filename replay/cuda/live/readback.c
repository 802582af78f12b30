#include "replay/cuda/live/readback.h"

#include <string.h>

#include "replay/live/agent.h"

/* What every kind of copy comes to: slices of rows on the host, and where they came from. */
typedef struct {
    uint64_t source;
    const char *host; /* NULL if it is no copy from the device to the host */
    size_t width;     /* in bytes */
    size_t rows;
    size_t slices;
    size_t row_pitch;
    size_t slice_pitch;
} Arrival;

static GMutex lock;
static GArray *captured; /* of Arrival */
static GArray *managed;  /* the same */
static bool graph_launched;

static GMutexLocker *lock_lists(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    captured = captured ? captured : g_array_new(FALSE, FALSE, sizeof(Arrival));
    managed = managed ? managed : g_array_new(FALSE, FALSE, sizeof(Arrival));
    return locker;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): with unified addresses, a CUdeviceptr may be the host's
 */

/* 0 for the host's ordinary memory. */
static unsigned memory_type(CUdeviceptr address)
{
    unsigned type = 0;
    CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    return cuPointerGetAttributes(1, &asked, (void *[]){&type}, address) == CUDA_SUCCESS ? type : 0;
}

static Arrival linear(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    const bool arrives =
        memory_type(from) == CU_MEMORYTYPE_DEVICE && memory_type(to) != CU_MEMORYTYPE_DEVICE;
    return (Arrival){from, arrives ? (const char *)to : NULL, size, .rows = 1, .slices = 1};
}

static Arrival of_volume(const CUDA_MEMCPY3D *copy)
{
    const bool from_array = copy->srcMemoryType == CU_MEMORYTYPE_ARRAY;
    const bool from_device = from_array || (copy->srcMemoryType != CU_MEMORYTYPE_HOST &&
                                            memory_type(copy->srcDevice) == CU_MEMORYTYPE_DEVICE);
    const bool to_unified = copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED &&
                            memory_type(copy->dstDevice) != CU_MEMORYTYPE_DEVICE;
    if (!from_device || (copy->dstMemoryType != CU_MEMORYTYPE_HOST && !to_unified)) {
        return (Arrival){0};
    }
    const size_t slice_pitch = copy->dstPitch * copy->dstHeight;
    const char *base = to_unified ? (const char *)copy->dstDevice : copy->dstHost;
    const uint64_t source = from_array ? (uintptr_t)copy->srcArray : copy->srcDevice;
    return (Arrival){
        source + copy->srcXInBytes + copy->srcPitch * (copy->srcY + copy->srcHeight * copy->srcZ),
        base + copy->dstXInBytes + copy->dstY * copy->dstPitch + copy->dstZ * slice_pitch,
        copy->WidthInBytes,
        copy->Height,
        copy->Depth,
        copy->dstPitch,
        slice_pitch};
}

static Arrival of_plane(const CUDA_MEMCPY2D *copy)
{
    return of_volume(&(CUDA_MEMCPY3D){.srcXInBytes = copy->srcXInBytes,
                                      .srcY = copy->srcY,
                                      .srcMemoryType = copy->srcMemoryType,
                                      .srcDevice = copy->srcDevice,
                                      .srcArray = copy->srcArray,
                                      .srcPitch = copy->srcPitch,
                                      .dstXInBytes = copy->dstXInBytes,
                                      .dstY = copy->dstY,
                                      .dstMemoryType = copy->dstMemoryType,
                                      .dstHost = copy->dstHost,
                                      .dstDevice = copy->dstDevice,
                                      .dstPitch = copy->dstPitch,
                                      .WidthInBytes = copy->WidthInBytes,
                                      .Height = copy->Height,
                                      .Depth = 1});
}

void readback_note_managed(CUdeviceptr address, size_t size)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_lists();
    g_array_append_vals(
        managed, &(Arrival){address, (const char *)address, size, .rows = 1, .slices = 1}, 1);
}

/* NOLINTEND(performance-no-int-to-ptr) */

static void save(const Arrival *arrival)
{
    const size_t rows = arrival->rows * arrival->slices;
    g_autofree char *packed = rows > 1 ? g_malloc_n(rows, arrival->width) : NULL;
    for (size_t i = 0; packed && i < rows; i++) {
        memcpy(packed + i * arrival->width,
               arrival->host + i / arrival->rows * arrival->slice_pitch +
                   i % arrival->rows * arrival->row_pitch,
               arrival->width);
    }
    agent_save_copy(arrival->source, packed ? packed : arrival->host, rows * arrival->width);
}

/* `stream` points to that of a copy that does not wait. */
static void arrive(Arrival arrival, const Watched *call, const CUstream *stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!arrival.host || arrival.width * arrival.rows * arrival.slices == 0 ||
        (stream && cuStreamIsCapturing(calls_stream(call, *stream), &status) != CUDA_SUCCESS)) {
        return;
    }
    if (status != CU_STREAM_CAPTURE_STATUS_NONE) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_lists();
        g_array_append_val(captured, arrival);
    } else if (!stream || cuStreamSynchronize(calls_stream(call, *stream)) == CUDA_SUCCESS) {
        save(&arrival);
    }
}

/* The per-thread form of a call has the same parameters. */
#define EITHER(call, suffix)                                                                       \
    case CUPTI_DRIVER_TRACE_CBID_##call:                                                           \
    case CUPTI_DRIVER_TRACE_CBID_##call##_##suffix
#define AS(call) ((const call##_params *)parameters)

SAME_PLACE(cuMemcpyAsync, ByteCount, cuMemcpy, ByteCount);
SAME_PLACE(cuMemcpyDtoH_v2, ByteCount, cuMemcpy, ByteCount);
SAME_PLACE(cuMemcpyDtoHAsync_v2, hStream, cuMemcpyAsync, hStream);

void readback_copy(const Watched *call, const void *parameters)
{
    const cuMemcpyAsync_params *plain = parameters;
    switch (call->id) {
        EITHER(cuMemcpy, ptds)
            : EITHER(cuMemcpyDtoH_v2, ptds)
            : arrive(linear(AS(cuMemcpy)->dst, AS(cuMemcpy)->src, AS(cuMemcpy)->ByteCount), call,
                     NULL);
        break;
        EITHER(cuMemcpyAsync, ptsz)
            : EITHER(cuMemcpyDtoHAsync_v2, ptsz)
            : arrive(linear(plain->dst, plain->src, plain->ByteCount), call, &plain->hStream);
        break;
        EITHER(cuMemcpy2D_v2, ptds)
            : EITHER(cuMemcpy2DUnaligned_v2, ptds)
            : arrive(of_plane(AS(cuMemcpy2D_v2)->pCopy), call, NULL);
        break;
        EITHER(cuMemcpy2DAsync_v2, ptsz)
            : arrive(of_plane(AS(cuMemcpy2DAsync_v2)->pCopy), call,
                     &AS(cuMemcpy2DAsync_v2)->hStream);
        break;
        EITHER(cuMemcpy3D_v2, ptds) : arrive(of_volume(AS(cuMemcpy3D_v2)->pCopy), call, NULL);
        break;
        EITHER(cuMemcpy3DAsync_v2, ptsz)
            : arrive(of_volume(AS(cuMemcpy3DAsync_v2)->pCopy), call,
                     &AS(cuMemcpy3DAsync_v2)->hStream);
        break;
#if CUDA_VERSION >= 13000
        EITHER(cuMemcpyBatchAsync_v2, ptsz)
            : for (size_t i = 0; i < AS(cuMemcpyBatchAsync_v2)->count; i++)
        {
            const cuMemcpyBatchAsync_v2_params *batch = parameters;
            arrive(linear(batch->dsts[i], batch->srcs[i], batch->sizes[i]), call, &batch->hStream);
        }
        break;
#endif
    default:
        break;
    }
}

void readback_launch_graph(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_lists();
    graph_launched = true;
}

/* Only pinned memory is known to be still there. */
void readback_waited(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_lists();
    for (guint i = 0; graph_launched && i < captured->len; i++) {
        const Arrival *arrival = &g_array_index(captured, Arrival, i);
        const CUdeviceptr last = (uintptr_t)arrival->host +
                                 (arrival->slices - 1) * arrival->slice_pitch +
                                 (arrival->rows - 1) * arrival->row_pitch + arrival->width - 1;
        if (memory_type((uintptr_t)arrival->host) == CU_MEMORYTYPE_HOST &&
            memory_type(last) == CU_MEMORYTYPE_HOST) {
            save(arrival);
        }
    }
    graph_launched = false;
}

/* Freeing waits for the device in any case. Memory whose context has gone has no type. */
void readback_free_managed(CUdeviceptr address)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_lists();
    for (guint i = 0; i < managed->len; i++) {
        const Arrival arrival = g_array_index(managed, Arrival, i);
        if (address == 0 || arrival.source == address) {
            if (memory_type(arrival.source) != 0 &&
                (address == 0 || cuCtxSynchronize() == CUDA_SUCCESS)) {
                save(&arrival);
            }
            g_array_remove_index(managed, i--);
        }
    }
}
