/*
 * opencl-recorder.so: a layer, which OpenCL's loader puts between a program and its drivers. Every
 * call is passed on unchanged. Each file takes note of one kind of object, under a lock of its own
 * that is never held while a driver is called, since drivers call back.
 */
#ifndef REPLAY_OPENCL_LAYER_LAYER_H
#define REPLAY_OPENCL_LAYER_LAYER_H

#include "replay/opencl/status.h"

#include <CL/cl_layer.h>

/* The driver, or the next layer. */
extern const cl_icd_dispatch *next;

/* Comes before the other parts' own, which may wrap extensions. */
void layer_install(cl_icd_dispatch *table);

typedef void LayerFunction(void);

/* An extension's calls bypass the table. This has the program given `wrapper` for one. */
void layer_wrap_extension(const char *name, LayerFunction *wrapper);

/* The driver's own function of that name, or NULL. */
LayerFunction *layer_find_extension(cl_context context, const char *name);

#define WRAP_EXTENSION(name, wrapper) layer_wrap_extension(#name, (LayerFunction *)(wrapper))
#define FIND_EXTENSION(context, name) ((name##_fn)layer_find_extension(context, #name))

/* Fails as a call that makes an object does. */
static inline void *layer_lacks_extension(cl_int *status)
{
    if (status) {
        *status = CL_INVALID_OPERATION;
    }
    return NULL;
}

#endif
