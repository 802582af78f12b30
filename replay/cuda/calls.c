#include "replay/cuda/calls.h"

#include "core/progress.h"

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

const Watched *calls_find(CUpti_CallbackId id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        if (watched[i].id == id) {
            return &watched[i];
        }
    }
    return NULL;
}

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

LaunchCall calls_read_launch(const Watched *call, const void *parameters)
{
    LaunchCall launch = read_launch(call->kind, parameters);
    launch.stream = calls_stream(call, launch.stream);
    return launch;
}

/* A call that cannot be watched is no reason to miss the others. */
static void enable(CUpti_SubscriberHandle subscriber, CUpti_CallbackId id)
{
    const CUptiResult result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (result != CUPTI_SUCCESS) {
        progress_warn("CUPTI does not show the driver's call %u (error %d)", id, (int)result);
    }
}

bool calls_subscribe(CUpti_CallbackFunc callback, const CUpti_CallbackId *others, GError **error)
{
    CUpti_SubscriberHandle subscriber = NULL;
    const CUptiResult result = cuptiSubscribe(&subscriber, callback, NULL);
    if (result != CUPTI_SUCCESS) {
        const char *reason = "an unknown error";
        cuptiGetResultString(result, &reason);
        return FAIL(
            error, FAULT_RUN,
            "CUPTI gives %s. It serves one tool at a time, and needs a driver as new as itself",
            reason);
    }
    for (const CUpti_CallbackId *id = modules_calls; *id; id++) {
        enable(subscriber, *id);
    }
    for (const CUpti_CallbackId *id = others; id && *id; id++) {
        enable(subscriber, *id);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        enable(subscriber, watched[i].id);
    }
    return true;
}
