/* Atomic additions, for kernels that run on every back end. Each returns the value from before. */
#ifndef FPMAP_ATOMICS_CUH
#define FPMAP_ATOMICS_CUH

#include "formats/real.cuh"

/* For 32- and 64-bit unsigned integers, float and double. */
template <typename Value> static FPMAP_MEMBER Value atomic_add(Value *total, Value more)
{
#if FPMAP_GPU
    return atomicAdd(total, more);
#else
    Value seen;
    Value sum;
    __atomic_load(total, &seen, __ATOMIC_RELAXED);
    do {
        sum = seen + more;
    } while (
        !__atomic_compare_exchange(total, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return seen;
#endif
}

#endif
