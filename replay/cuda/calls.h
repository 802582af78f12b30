/* The calls of the CUDA driver that launch kernels or copy results out, as CUPTI shows them. */
#ifndef REPLAY_CUDA_CALLS_H
#define REPLAY_CUDA_CALLS_H

#include "replay/cuda/modules.h"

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

/* What all the ways of launching come to. */
typedef struct {
    CUfunction handle; /* or a CUkernel */
    CUstream stream;
    unsigned grid[3];
    unsigned block[3];
    unsigned cluster[3];
    unsigned shared_bytes;
    bool cooperative;
    void **parameters;
    void **extra;
} LaunchCall;

/* NULL for any other call. */
const Watched *calls_find(CUpti_CallbackId id);

/* Of a call whose kind comes before CALL_GRAPH. The handle is NULL if the call has none. */
LaunchCall calls_read_launch(const Watched *call, const void *parameters);

/* The stream that a call means by the one that it names. */
static inline CUstream calls_stream(const Watched *call, CUstream named)
{
    return call->per_thread && !named ? CU_STREAM_PER_THREAD : named;
}

/* Has CUPTI show `callback` these calls, those of modules.h, and any `others`, which end with 0. */
bool calls_subscribe(CUpti_CallbackFunc callback, const CUpti_CallbackId *others, GError **error);

#endif
