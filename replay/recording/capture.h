/* One launch of a kernel, with all that is needed to run it again in another process. */
#ifndef REPLAY_RECORDING_CAPTURE_H
#define REPLAY_RECORDING_CAPTURE_H

#include <stdint.h>

#include "core/fault.h"

typedef enum {
    CODE_PTX, /* which means CUDA; the others mean OpenCL */
    CODE_SPIRV,
    CODE_OPENCL_C,
} CodeKind;

/* A whole allocation that the kernel can reach, or one of its module's variables. */
typedef struct {
    char *variable;   /* its name, or NULL */
    uint64_t address; /* in the recorded process; 0 if it had none, like an OpenCL buffer */
    GBytes *before;
    GBytes *after; /* of the same size */
} Allocation;

typedef enum {
    ARGUMENT_VALUE,  /* bytes, which may hold allocations' addresses; all of CUDA's are these */
    ARGUMENT_MEMORY, /* an OpenCL buffer, or an SVM or USM pointer */
    ARGUMENT_LOCAL,  /* OpenCL's local memory */
    ARGUMENT_NULL,   /* an OpenCL pointer to nothing */
} ArgumentKind;

typedef struct {
    ArgumentKind kind;
    GBytes *value;    /* of ARGUMENT_VALUE */
    guint allocation; /* of ARGUMENT_MEMORY... */
    size_t offset;    /* ...and where in it */
    size_t size;      /* of ARGUMENT_LOCAL */
} KernelArgument;

enum {
    READBACKS_UNKNOWN = -1
};

typedef struct {
    char *kernel;   /* as the code spells it */
    long number;    /* among all the program's launches, from 0 */
    long readbacks; /* the program's copies out of device memory before it, or READBACKS_UNKNOWN */
    char *device;   /* that it ran on; "" if that is not known */
    CodeKind kind;
    GBytes *code;  /* text has no NUL at its end */
    GBytes *image; /* the module as the program gave it to CUDA, or NULL if that was the PTX */
    char *options; /* that OpenCL built it with; "" for none */

    int dimensions;
    size_t grid[3];  /* CUDA's blocks, or OpenCL's global size */
    size_t block[3]; /* zeros if OpenCL chose */
    size_t offset[3];
    size_t cluster[3]; /* zeros for none */
    size_t shared_bytes;
    bool cooperative;
    size_t sub_group; /* OpenCL's size of one; 0 if that is not known */

    GArray *arguments;   /* of KernelArgument */
    GArray *allocations; /* of Allocation */
} Capture;

/* With empty arrays, which clear what they hold. */
Capture *capture_new(void);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)

static inline Allocation *capture_allocation(const Capture *capture, guint index)
{
    return &g_array_index(capture->allocations, Allocation, index);
}

/* Of the whole launch. */
size_t capture_threads(const Capture *capture);

/* The allocation that held an address in the recorded process, or -1. */
int capture_find_address(const Capture *capture, uint64_t address);

/* A copy of some memory, or for NULL only room for one. It fails if the host has too little. */
void *capture_copy(const void *bytes, size_t size, GError **error);

#endif
