/* The SPIR-V of the module that a kernel is in. */
#ifndef REPLAY_OPENCL_EXEC_CODE_H
#define REPLAY_OPENCL_EXEC_CODE_H

#include "replay/live/store.h"
#include "replay/opencl/layer/layer.h"

/*
 * From the store, or else compiled and put there. `capture` names the kernel, and gets what
 * programs_describe gives. An error reads "REASON: REMEDY", unless there is no remedy.
 */
bool code_find(cl_program program, cl_context context, cl_device_id device, Capture *capture,
               ModuleCode *module, GError **error);

/* The driver's program of some SPIR-V, built for one device. */
cl_program code_build(cl_context context, cl_device_id device, GBytes *spirv, const char *options,
                      GError **error);

/* "" where the device is too old for the question. */
char *code_ask_device(cl_device_id device, cl_device_info question);

#endif
