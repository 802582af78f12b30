/* Calls of the CUDA driver that fail as the rest of fpmap does, into the `error` that is in scope.
 */
#ifndef DEVICE_CUDA_CALL_H
#define DEVICE_CUDA_CALL_H

#include <cuda.h>

#include "core/fault.h"

static inline bool call_check(CUresult result, const char *call, GError **error)
{
    const char *reason = NULL;
    if (result == CUDA_SUCCESS) {
        return true;
    }
    if (cuGetErrorString(result, &reason) != CUDA_SUCCESS) {
        return FAIL(error, FAULT_RUN, "%s: CUDA error %d", call, (int)result);
    }
    return FAIL(error, result == CUDA_ERROR_OUT_OF_MEMORY ? FAULT_NO_MEMORY : FAULT_RUN, "%s: %s",
                call, reason);
}

#define CALL(function, ...) call_check(function(__VA_ARGS__), #function, error)

#endif
