/* The program of a row: chain.cu in its format, with the shapes of chain that are worth trying. */
#ifndef MICRO_KERNELS_H
#define MICRO_KERNELS_H

#include "device/backend.h"
#include "micro/row.h"

enum {
    KERNELS_LARGEST_BLOCK = 1024
};

typedef struct {
    int chains; /* independent, in each thread; 0 ends a list */
    int unroll; /* steps of each chain in one trip round the loop */
} Shape;

typedef struct {
    char text[32];
} KernelName;

/* The first has one chain, and serves for latency and the sweep. */
const Shape *kernels_shapes(const Row *row, const DeviceInfo *device);

KernelName kernels_name(Shape shape);

Program *kernels_program(const Row *row, const DeviceInfo *device);

#endif
