/* Atomic operations, for kernels that run on every back end. */
#ifndef FPMAP_ATOMICS_CUH
#define FPMAP_ATOMICS_CUH

#include "formats/real.cuh"

/* For 32- and 64-bit unsigned integers, float and double. Returns the value from before. */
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

#if FPMAP_NVIDIA
#define FPMAP_SHUFFLE_XOR(value, lanes) __shfl_xor_sync(~0U, value, lanes)
#elif FPMAP_AMD
#define FPMAP_SHUFFLE_XOR(value, lanes) __shfl_xor(value, lanes)
#endif

/* These two make one access for a whole warp, all of which must call them with one address. */
static FPMAP_MEMBER void warp_atomic_add(fpmap_u32 *total, fpmap_u32 more)
{
#if FPMAP_GPU
    for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) {
        more += FPMAP_SHUFFLE_XOR(more, lanes);
    }
    more = threadIdx.x % warpSize == 0 ? more : 0;
#endif
    if (more > 0) {
        atomic_add(total, more);
    }
}

static FPMAP_MEMBER void warp_atomic_max(fpmap_u64 *most, fpmap_u64 value)
{
#if FPMAP_GPU
    for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) {
        const fpmap_u64 other = FPMAP_SHUFFLE_XOR(value, lanes);
        value = other > value ? other : value;
    }
    if (threadIdx.x % warpSize == 0 && value > 0) {
        atomicMax(most, value);
    }
#else
    fpmap_u64 seen = __atomic_load_n(most, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(most, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
#endif
}

#endif
