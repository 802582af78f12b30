/* The launches: each is counted and timed, and in a rewritten run swapped for its twin's. */
#ifndef REPLAY_OPENCL_EXEC_LAUNCH_H
#define REPLAY_OPENCL_EXEC_LAUNCH_H

#include "replay/opencl/layer/layer.h"

void launch_install(cl_icd_dispatch *table);

#endif
