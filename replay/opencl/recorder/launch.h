/* The launches themselves. One that is wanted is made to finish before its call returns. */
#ifndef REPLAY_OPENCL_RECORDER_LAUNCH_H
#define REPLAY_OPENCL_RECORDER_LAUNCH_H

#include "replay/opencl/layer/layer.h"

void launch_install(cl_icd_dispatch *table);

#endif
