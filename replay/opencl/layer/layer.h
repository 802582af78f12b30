/*
 * What the plug-ins of `record` and `exec` share. Each is a layer, which OpenCL's loader puts
 * between a program and its drivers. Each file here takes note of one kind of object, under a lock
 * of its own that is never held while a driver is called, since drivers call back.
 */
#ifndef REPLAY_OPENCL_LAYER_LAYER_H
#define REPLAY_OPENCL_LAYER_LAYER_H

#include "replay/opencl/status.h"

#include <CL/cl_layer.h>

/* The driver, or the next layer. */
extern const cl_icd_dispatch *next;

/* Comes before the other parts' own, which may wrap extensions. */
void layer_install(cl_icd_dispatch *table);

/* Each plug-in defines these. Its calls go into the table after the shared ones. */
extern const char plugin_name[];
void plugin_install(cl_icd_dispatch *table);

/* Answers a clGet...Info call, whose last three arguments follow the value's size. */
cl_int layer_answer(const void *value, size_t size, size_t room, void *to, size_t *size_to);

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

/* NULL if the handle is no kernel. */
cl_context layer_context_of(cl_kernel kernel);

/* A call of clEnqueueNDRangeKernel. */
typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset;
    const size_t *global;
    const size_t *local;
    cl_uint event_count;
    const cl_event *events;
} LayerLaunch;

cl_int layer_launch(const LayerLaunch *launch, cl_event *event);

/* 0 if the device has no sub-groups, or chose a work-group that their size may depend on. */
size_t layer_sub_group_size(const LayerLaunch *launch, cl_device_id device);

#endif
