/*
 * The CUDA recorder. The driver loads it from CUDA_INJECTION64_PATH, and CUPTI then shows it the
 * program's calls of the driver, on the way in and on the way out.
 *
 * CUPTI's manual lets a callback only synchronise. A snapshot also queries and copies there, which
 * works with CUDA 13.0's driver and is not promised by any.
 */
#include <stdatomic.h>

#include "core/progress.h"
#include "device/cuda/call.h"
#include "replay/cuda/modules.h"
#include "replay/cuda/snapshot.h"
#include "replay/recording/recorder.h"

#define GRAPH_ADVICE "only direct launches can be recorded, so run the program without its graphs"

typedef enum {
    CALL_PLAIN,
    CALL_EXTENDED,
    CALL_COOPERATIVE,
    CALL_GRAPH,
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_READBACK, /* a copy whose source may be device memory */
} CallKind;

typedef struct {
    CUpti_CallbackId id;
    CallKind kind;
    bool per_thread; /* whether the null stream is the thread's own */
} Watched;

#define WATCH(call, kind)                                                                          \
    {CUPTI_DRIVER_TRACE_CBID_##call, kind, false},                                                 \
    {                                                                                              \
        CUPTI_DRIVER_TRACE_CBID_##call##_ptsz, kind, true                                          \
    }

#define COPY(call, suffix)                                                                         \
    {CUPTI_DRIVER_TRACE_CBID_##call, CALL_READBACK, false},                                        \
    {                                                                                              \
        CUPTI_DRIVER_TRACE_CBID_##call##_##suffix, CALL_READBACK, true                             \
    }

static const Watched watched[] = {
    WATCH(cuLaunchKernel, CALL_PLAIN),
    WATCH(cuLaunchKernelEx, CALL_EXTENDED),
    WATCH(cuLaunchCooperativeKernel, CALL_COOPERATIVE),
    WATCH(cuGraphLaunch, CALL_GRAPH),
    WATCH(cuStreamBeginCapture, CALL_BEGIN_CAPTURE),
    WATCH(cuStreamBeginCapture_v2, CALL_BEGIN_CAPTURE),
    WATCH(cuStreamBeginCaptureToGraph, CALL_BEGIN_CAPTURE),
#if CUDA_VERSION >= 13050
    WATCH(cuStreamBeginRecaptureToGraph, CALL_BEGIN_CAPTURE),
#endif
    WATCH(cuStreamEndCapture, CALL_END_CAPTURE),
    COPY(cuMemcpy, ptds),
    COPY(cuMemcpyAsync, ptsz),
    COPY(cuMemcpyDtoH_v2, ptds),
    COPY(cuMemcpyDtoHAsync_v2, ptsz),
    COPY(cuMemcpyDtoD_v2, ptds),
    COPY(cuMemcpyDtoDAsync_v2, ptsz),
    COPY(cuMemcpy2D_v2, ptds),
    COPY(cuMemcpy2DAsync_v2, ptsz),
    COPY(cuMemcpy3D_v2, ptds),
    COPY(cuMemcpy3DAsync_v2, ptsz),
    COPY(cuMemcpyPeer, ptds),
    COPY(cuMemcpyPeerAsync, ptsz),
    COPY(cuMemcpy3DPeer, ptds),
    COPY(cuMemcpy3DPeerAsync, ptsz),
    COPY(cuMemcpy2DUnaligned_v2, ptds),
#if CUDA_VERSION >= 13000
    COPY(cuMemcpyBatchAsync_v2, ptsz),
    COPY(cuMemcpy3DBatchAsync_v2, ptsz),
#endif
};

/* A launch that is being saved holds this alone, so that no other kernel changes its memory. */
static GRWLock gate;
static atomic_int graph_captures; /* that are under way */

static _Thread_local struct {
    bool busy; /* the calls that it sees are its own */
    int depth; /* of watched calls, should the driver make one inside another */
    LaunchCall launch;
    Capture *capture;
} thread;

SAME_PLACE(cuLaunchKernel, kernelParams, cuLaunchCooperativeKernel, kernelParams);
SAME_PLACE(cuLaunchKernel_ptsz, extra, cuLaunchKernel, extra);
SAME_PLACE(cuLaunchKernelEx_ptsz, extra, cuLaunchKernelEx, extra);
SAME_PLACE(cuLaunchCooperativeKernel_ptsz, kernelParams, cuLaunchCooperativeKernel, kernelParams);

static LaunchCall read_extended(const cuLaunchKernelEx_params *call)
{
    const CUlaunchConfig *config = call->config;
    if (!config) {
        return (LaunchCall){0};
    }
    LaunchCall launch = {.handle = call->f,
                         .stream = config->hStream,
                         .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                         .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                         .shared_bytes = config->sharedMemBytes,
                         .parameters = call->kernelParams,
                         .extra = call->extra};
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
            launch.cooperative = attribute->value.cooperative != 0;
        } else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            launch.cluster[0] = attribute->value.clusterDim.x;
            launch.cluster[1] = attribute->value.clusterDim.y;
            launch.cluster[2] = attribute->value.clusterDim.z;
        }
    }
    return launch;
}

static LaunchCall read_launch(CallKind kind, const void *parameters)
{
    if (kind == CALL_EXTENDED) {
        return read_extended(parameters);
    }
    /* A plain launch has the same parameters, and one more. */
    const cuLaunchCooperativeKernel_params *call = parameters;
    return (LaunchCall){
        .handle = call->f,
        .stream = call->hStream,
        .grid = {call->gridDimX, call->gridDimY, call->gridDimZ},
        .block = {call->blockDimX, call->blockDimY, call->blockDimZ},
        .shared_bytes = call->sharedMemBytes,
        .cooperative = kind == CALL_COOPERATIVE,
        .parameters = call->kernelParams,
        .extra = kind == CALL_PLAIN ? ((const cuLaunchKernel_params *)parameters)->extra : NULL};
}

static bool check_no_graph(CUstream stream, GError **error)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (graph_captures == 0 && !CALL(cuStreamIsCapturing, stream, &status)) {
        return false;
    }
    return (graph_captures == 0 && status == CU_STREAM_CAPTURE_STATUS_NONE) ||
           FAIL(error, FAULT_RUN,
                "the program was capturing a CUDA graph; " GRAPH_ADVICE
                ", or choose another launch with --skip");
}

/* If that gives a capture, the gate is held. */
static Capture *begin_launch(const Watched *call, const CUpti_CallbackData *data)
{
    LaunchCall *launch = &thread.launch;
    *launch = read_launch(call->kind, data->functionParams);
    if (!launch->handle) {
        return NULL;
    }
    launch->stream = call->per_thread && !launch->stream ? CU_STREAM_PER_THREAD : launch->stream;
    g_autofree char *name = modules_name(launch->handle);
    const char *kernel = name ? name : data->symbolName;
    long number = 0;
    if (!kernel || !recorder_wants(kernel, &number)) {
        return NULL;
    }
    g_autoptr(Capture) capture = capture_new();
    g_autoptr(GError) error = NULL;
    capture->kernel = g_strdup(kernel);
    capture->number = number;
    capture->readbacks = recorder_readbacks();
    g_rw_lock_writer_lock(&gate);
    if (check_no_graph(launch->stream, &error) && snapshot_before(launch, capture, &error)) {
        return g_steal_pointer(&capture);
    }
    g_rw_lock_writer_unlock(&gate);
    recorder_refuse(kernel, number, error);
    return NULL;
}

static void end_launch(CUresult result)
{
    g_autoptr(Capture) capture = g_steal_pointer(&thread.capture);
    g_autoptr(GError) error = NULL;
    const bool taken = call_check(result, "the launch failed in the program itself", &error) &&
                       snapshot_after(&thread.launch, capture, &error);
    g_rw_lock_writer_unlock(&gate);
    if (taken) {
        recorder_save(capture);
    } else {
        recorder_refuse(capture->kernel, capture->number, error);
    }
}

/* Whichever kernels were chosen may be in it, so the first always gets word. */
static void refuse_graph(void)
{
    static const char name[] = "a CUDA graph";
    static atomic_flag said = ATOMIC_FLAG_INIT;
    long number = 0;
    recorder_wants(name, &number);
    if (!atomic_flag_test_and_set(&said)) {
        g_autoptr(GError) reason = NULL;
        FAULT_SET(&reason, FAULT_RUN, GRAPH_ADVICE);
        recorder_refuse(name, number, reason);
    }
}

static void enter(const Watched *call, const CUpti_CallbackData *data)
{
    if (call->kind == CALL_GRAPH) {
        refuse_graph();
    } else if (call->kind < CALL_GRAPH) {
        thread.capture = begin_launch(call, data);
    }
    if (!thread.capture) {
        g_rw_lock_reader_lock(&gate);
    }
}

static void leave(const Watched *call, CUresult result)
{
    if (thread.capture) {
        end_launch(result);
        return;
    }
    if (call->kind == CALL_BEGIN_CAPTURE && result == CUDA_SUCCESS) {
        graph_captures++;
    } else if (call->kind == CALL_END_CAPTURE && graph_captures > 0 &&
               (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)) {
        graph_captures--;
    }
    g_rw_lock_reader_unlock(&gate);
}

static const Watched *find_watched(CUpti_CallbackId id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        if (watched[i].id == id) {
            return &watched[i];
        }
    }
    return NULL;
}

static void CUPTIAPI on_call(void *unused G_GNUC_UNUSED, CUpti_CallbackDomain domain,
                             CUpti_CallbackId id, const void *callback)
{
    if (thread.busy || domain != CUPTI_CB_DOMAIN_DRIVER_API) {
        return;
    }
    thread.busy = true;
    const int programs_errno = errno;
    const CUpti_CallbackData *data = callback;
    const Watched *call = find_watched(id);
    if (call && call->kind == CALL_READBACK) {
        if (data->callbackSite == CUPTI_API_ENTER) {
            recorder_count_readback();
        }
    } else if (data->callbackSite == CUPTI_API_ENTER) {
        if (call && thread.depth++ == 0) {
            enter(call, data);
        }
    } else {
        const CUresult result = *(const CUresult *)data->functionReturnValue;
        if (!call && result == CUDA_SUCCESS) {
            modules_note(id, data->functionParams);
        } else if (call && thread.depth > 0 && --thread.depth == 0) {
            leave(call, result);
        }
    }
    errno = programs_errno;
    thread.busy = false;
}

/* A call that cannot be watched is no reason to miss the others. */
static void enable(CUpti_SubscriberHandle subscriber, CUpti_CallbackId id)
{
    const CUptiResult result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (result != CUPTI_SUCCESS) {
        progress_warn("CUPTI does not show the driver's call %u (error %d)", id, (int)result);
    }
}

static CUptiResult subscribe(void)
{
    CUpti_SubscriberHandle subscriber = NULL;
    const CUptiResult result = cuptiSubscribe(&subscriber, on_call, NULL);
    if (result != CUPTI_SUCCESS) {
        return result;
    }
    for (const CUpti_CallbackId *id = modules_calls; *id; id++) {
        enable(subscriber, *id);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        enable(subscriber, watched[i].id);
    }
    return CUPTI_SUCCESS;
}

__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    const CUptiResult result =
        !atomic_flag_test_and_set(&started) && recorder_selection() ? subscribe() : CUPTI_SUCCESS;
    if (result != CUPTI_SUCCESS) {
        const char *reason = "an unknown error";
        cuptiGetResultString(result, &reason);
        progress_warn(
            "CUDA is not recorded, since CUPTI gives %s. It serves one tool at a time, and "
            "needs a driver as new as itself",
            reason);
    }
    return 1;
}
