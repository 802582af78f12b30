/* What arithmetic there is in CUDA kernels that cannot be rewritten, from their machine code. */
#ifndef REPLAY_LIVE_MACHINE_CODE_H
#define REPLAY_LIVE_MACHINE_CODE_H

#include "core/record.h"

/* A set of these. A kernel with none only moves data or computes on integers. */
typedef enum {
    FLOATS_ROUNDED = 1 << 0,  /* sums, products or conversions in f32 or narrower */
    FLOATS_COMPARED = 1 << 1, /* comparisons, minima and maxima, which are exact */
    DOUBLES_ROUNDED = 1 << 2,
    DOUBLES_COMPARED = 1 << 3,
    ARITHMETIC_UNKNOWN = (1 << 4) - 1,
} ArithmeticKind;

/*
 * Adds the set of each of some kernels of the cubin or fatbin at `path` to an object, under its
 * name. That takes in all that the kernel may call. Those that it cannot find are left out.
 */
void machine_code_inspect(const char *cuobjdump, const char *path, int architecture,
                          const GPtrArray *kernels, json_t *kinds);

#endif
