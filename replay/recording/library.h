/* Which library a CUDA kernel comes from, as far as its name tells. It words advice, and no more.
 */
#ifndef REPLAY_RECORDING_LIBRARY_H
#define REPLAY_RECORDING_LIBRARY_H

#include "core/fault.h"

typedef enum {
    LIBRARY_UNKNOWN,
    LIBRARY_EAGER_PYTORCH,
    LIBRARY_NVIDIA,
    LIBRARY_CUPY_REDUCTION,
    LIBRARY_CUPY,
    LIBRARY_XLA,
    LIBRARY_NUMBA,
    LIBRARY_CUB,
} KernelLibrary;

/* The name may be mangled or plain. */
KernelLibrary library_of(const char *kernel);

/* What to do about a kernel that has no PTX for a device such as 90, as a clause in lower case. */
char *library_ptx_remedy(const char *kernel, int architecture);

#endif
