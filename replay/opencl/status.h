/* OpenCL's headers, and its statuses as errors. The runner and the layers share this. */
#ifndef REPLAY_OPENCL_STATUS_H
#define REPLAY_OPENCL_STATUS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "core/fault.h"

/* Unless the status is success, fails with "OpenCL cannot ACTION: NAME". */
bool opencl_check(cl_int status, const char *action, GError **error);

typedef cl_int GetBuildInfo(cl_program, cl_device_id, cl_program_build_info, size_t, void *,
                            size_t *);

/* Adds what a failed build logged. `ask` is clGetProgramBuildInfo, which a layer does not link. */
void opencl_append_build_log(GetBuildInfo *ask, cl_program program, cl_device_id device,
                             GError **error);

#endif
