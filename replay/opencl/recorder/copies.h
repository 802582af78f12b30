/* Counts the calls that copy or map a buffer's contents, by which the host may see results. */
#ifndef REPLAY_OPENCL_RECORDER_COPIES_H
#define REPLAY_OPENCL_RECORDER_COPIES_H

#include "replay/opencl/layer/layer.h"

void copies_install(cl_icd_dispatch *table);

#endif
