/* An OpenCL capture's code as SPIR-V. This needs no OpenCL. */
#ifndef REPLAY_OPENCL_SPIRV_H
#define REPLAY_OPENCL_SPIRV_H

#include "replay/recording/capture.h"

/* What source lines are said to be in, unless they come from a header. */
#define OPENCL_SOURCE_NAME "kernel.cl"

/* Its own, or its OpenCL C optimised by clang and translated, with source lines and names. */
GBytes *opencl_spirv(const Capture *capture, GError **error);

/* The same for OpenCL C, given the paths of clang and of llvm-spirv. */
GBytes *opencl_compile(const Capture *capture, const char *clang, const char *translator,
                       GError **error);

/* Whether build options allow relaxed math, and whether they let subnormal floats be flushed. */
bool opencl_is_relaxed(const char *options);
bool opencl_may_flush(const char *options);

/* Adds copies of those of some build options that any compiler of OpenCL takes, a word each. */
bool opencl_add_options(GPtrArray *command, const char *options, GError **error);

#endif
