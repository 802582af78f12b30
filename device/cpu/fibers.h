/*
 * Barriers on the CPU: each thread of a block gets a stack of its own, and they take turns. A turn
 * costs far more than a GPU's barrier does, so times of such kernels are emulation, not hardware.
 */
#ifndef DEVICE_CPU_FIBERS_H
#define DEVICE_CPU_FIBERS_H

#include <stdbool.h>

#include "device/cpu/block.h"

typedef struct Fibers Fibers;

/* For blocks of this size. NULL, with errno set, if there is no room for the stacks. */
Fibers *fibers_new(CpuIndex size);
void fibers_free(Fibers *fibers);

/* Runs every thread of a block to its end. False, with errno set, if a switch failed. */
bool fibers_run(Fibers *fibers, CpuEntry *entry, const CpuBlock *block);

#endif
