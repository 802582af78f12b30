/* Follows the program's waits for its queues. */
#ifndef REPLAY_OPENCL_EXEC_QUEUES_H
#define REPLAY_OPENCL_EXEC_QUEUES_H

#include "replay/opencl/layer/layer.h"

void queues_install(cl_icd_dispatch *table);

#endif
