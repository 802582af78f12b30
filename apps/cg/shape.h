/* How the kernels divide their work in a precision, and the program that is built for it. */
#ifndef APPS_CG_SHAPE_H
#define APPS_CG_SHAPE_H

#include "apps/cg/problem.h"

/* block.cuh and multiply.cuh say what each is for. */
typedef struct {
    int threads;
    int width;
    int batch;
    int capacity;
} CgShape;

typedef enum {
    CG_START,
    CG_MULTIPLY,
    CG_DESCEND,
    CG_TURN,
    CG_KERNELS
} CgKernel;

extern const char *const cg_kernel_names[CG_KERNELS + 1];

CgShape cg_shape(const Precision *precision, const DeviceInfo *device);

Program *cg_shape_program(CgShape shape, const Precision *precision, const DeviceInfo *device);

/* Where a tile begins, and the one before it ends. */
typedef struct {
    int row;
    int entry;
} CgBorder;

/* An array of CgBorder, one longer than there are tiles. */
GArray *cg_shape_tiles(CgShape shape, const CgProblem *problem);

#endif
