/* The arguments that each of the program's kernels has been given. */
#ifndef REPLAY_OPENCL_LAYER_KERNELS_H
#define REPLAY_OPENCL_LAYER_KERNELS_H

#include "replay/opencl/layer/layer.h"

typedef enum {
    GIVEN_NOTHING,
    GIVEN_BYTES,   /* a value, or an object's handle */
    GIVEN_SIZE,    /* and no bytes: local memory, or a null buffer */
    GIVEN_POINTER, /* SVM or USM */
} GivenKind;

typedef struct {
    GivenKind kind;
    GBytes *bytes;
    size_t size;
    const void *pointer;
    bool is_usm;
} Given;

void kernels_install(cl_icd_dispatch *table);

/* Its name, which is never freed, or NULL if the handle is no kernel. */
const char *kernels_name(cl_kernel handle);

/* Of a kernel that has a name: its program, and a copy of its arguments, an array of Given. */
cl_program kernels_program(cl_kernel handle);
GArray *kernels_arguments(cl_kernel handle);

/* Gives another kernel the same arguments, and whatever clSetKernelExecInfo has set. */
cl_int kernels_pass_on(cl_kernel handle, cl_kernel to);

#endif
