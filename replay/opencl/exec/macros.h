/*
 * OpenCL C often tests what its compiler defines, such as __OPENCL_VERSION__, cl_khr_fp16 or a
 * vendor's name. clang must take the branches that the device's compiler took, so a small kernel
 * asks that compiler about each such macro.
 */
#ifndef REPLAY_OPENCL_EXEC_MACROS_H
#define REPLAY_OPENCL_EXEC_MACROS_H

#include "replay/opencl/layer/layer.h"
#include "replay/recording/capture.h"

/* The capture's source, after an #undef or a #define of each. Its lines keep their numbers. */
GBytes *macros_prepend(const Capture *capture, cl_context context, cl_device_id device,
                       GError **error);

#endif
