/*
 * The arrays that come back to the host. The program may change or free its own copy as soon as
 * that has arrived, so the layer reads the same bytes for itself, just ahead of the program's call.
 */
#ifndef REPLAY_OPENCL_EXEC_COPIES_H
#define REPLAY_OPENCL_EXEC_COPIES_H

#include "replay/opencl/layer/layer.h"

void copies_install(cl_icd_dispatch *table);

#endif
