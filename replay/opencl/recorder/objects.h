/* The living objects that a kernel can be given. Only this tells a handle from a number. */
#ifndef REPLAY_OPENCL_RECORDER_OBJECTS_H
#define REPLAY_OPENCL_RECORDER_OBJECTS_H

#include "replay/opencl/layer/layer.h"

typedef enum {
    OBJECT_NONE,
    OBJECT_BUFFER,
    OBJECT_IMAGE,
    OBJECT_PIPE,
    OBJECT_SAMPLER,
} ObjectKind;

void objects_install(cl_icd_dispatch *table);

ObjectKind objects_kind(const void *handle);

#endif
