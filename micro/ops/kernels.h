/* The program of a row: chain.cu in its format, with the shapes of chain that are worth trying. */
#ifndef MICRO_OPS_KERNELS_H
#define MICRO_OPS_KERNELS_H

#include "micro/loop.h"
#include "micro/ops/row.h"

#define KERNELS_NAME "chain"

const Shape *kernels_shapes(const Row *row, const DeviceInfo *device);

Program *kernels_program(const Row *row, const DeviceInfo *device);

#endif
