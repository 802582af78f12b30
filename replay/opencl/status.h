/* OpenCL's headers, and its statuses as errors. The runner and the recorder share this. */
#ifndef REPLAY_OPENCL_STATUS_H
#define REPLAY_OPENCL_STATUS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "core/fault.h"

/* Unless the status is success, fails with "OpenCL cannot ACTION: NAME". */
bool opencl_check(cl_int status, const char *action, GError **error);

#endif
