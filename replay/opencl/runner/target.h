/* The OpenCL device that a capture is replayed on. */
#ifndef REPLAY_OPENCL_RUNNER_TARGET_H
#define REPLAY_OPENCL_RUNNER_TARGET_H

#include "device/backend.h"
#include "replay/opencl/status.h"
#include "replay/recording/capture.h"

typedef cl_program TakeSpirv(cl_context context, const void *code, size_t size, cl_int *status);

typedef struct {
    DeviceInfo info;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, and timed */
    TakeSpirv *take_spirv;  /* or NULL */
    bool has_svm;
} Target;

/*
 * `wanted` is opencl:N, counting through every platform, or NULL for one that takes SPIR-V, and of
 * those the one that the capture was recorded on.
 */
bool target_open(Target *target, const Capture *capture, const char *wanted, GError **error);

bool target_close(Target *target, GError **error);

#endif
