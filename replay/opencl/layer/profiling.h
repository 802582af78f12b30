/* Turns profiling on in every queue, and hides that from the program. */
#ifndef REPLAY_OPENCL_LAYER_PROFILING_H
#define REPLAY_OPENCL_LAYER_PROFILING_H

#include "replay/opencl/layer/layer.h"

void profiling_install(cl_icd_dispatch *table);

/* Nanoseconds between two moments of a finished command; 0 if they are not known. */
cl_ulong profiling_between(cl_event event, cl_profiling_info first, cl_profiling_info second);

#endif
