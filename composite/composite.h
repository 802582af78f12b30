/* The composite suite: synthetic workloads that combine operations, each in every format. */
#ifndef COMPOSITE_COMPOSITE_H
#define COMPOSITE_COMPOSITE_H

#include "study/suite.h"
#include "study/workload.h"

#define COMPOSITE_SUITE "composite"

extern const Suite composite_suite;

/*
 * A made-up array's length, a power of two: shorter for limbs, shorter still past 256 bits, and so
 * short that the device has room for two.
 */
size_t composite_size(const Precision *precision, size_t usual, const DeviceInfo *device);

#endif
