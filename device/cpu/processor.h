/* The host's processor. */
#ifndef DEVICE_CPU_PROCESSOR_H
#define DEVICE_CPU_PROCESSOR_H

#include "device/backend.h"

/* Threads that a core is given at once: enough to fill any vector unit several times over. */
enum {
    PROCESSOR_THREADS_PER_CORE = 64
};

/* The cores that this process may use, or fewer if OMP_NUM_THREADS says so. */
int processor_cores(void);

/* What an x86 processor has beyond the basics, as Linux names it: avx2, fma, f16c. */
GStrv processor_features(void);

bool processor_describe(int index, DeviceInfo *info, GError **error);

/* Sets whether this thread flushes subnormal numbers to zero. */
void processor_flush_to_zero(bool flush);

#endif
