/*
 * More of CUDA's words, for users' kernels: warps, atomics and the integer functions. The includer
 * defines FPMAP_WARP_SIZE, which is at most CPU_WARP_LIMIT.
 */
#include <sched.h>
#include <type_traits>

#include "formats/fpmap/target.h"

#define warpSize FPMAP_WARP_SIZE
#define __noinline__ __attribute__((noinline))
#define __align__(n) alignas(n)
#define __threadfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define __threadfence_block() __threadfence()
#define __trap() __builtin_trap()
#define __ldg(address) (*(address))
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

template <typename A, typename B>
using FpmapBuiltIn =
    std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>, std::common_type_t<A, B>>;

template <typename A, typename B> static inline FpmapBuiltIn<A, B> min(A a, B b)
{
    return b < a ? b : a;
}

template <typename A, typename B> static inline FpmapBuiltIn<A, B> max(A a, B b)
{
    return b > a ? b : a;
}

static inline int fpmap_thread_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

/* What each thread of a block has put up for its warp to see, if it is at an exchange. */
static thread_local const void *fpmap_offers[CPU_BLOCK_LIMIT];

/* `read` gets the warp's offers and this thread's lane. */
template <typename Value, typename Read> static inline auto fpmap_exchange(Value offer, Read read)
{
    const int thread = fpmap_thread_in_block();
    fpmap_offers[thread] = &offer;
    __syncwarp();
    const auto result = read(fpmap_offers + thread / warpSize * warpSize, thread % warpSize);
    __syncwarp();
    fpmap_offers[thread] = nullptr;
    return result;
}

/* `source` is a lane within the thread's own part of the warp. Outside that, it keeps its value. */
#define FPMAP_CPU_SHUFFLE(name, source)                                                            \
    template <typename Value>                                                                      \
    static inline Value name(fpmap_u64, Value value, int by, int width = warpSize)                 \
    {                                                                                              \
        return fpmap_exchange(value, [&](const void *const *offers, int lane) {                    \
            const int own = lane % width;                                                          \
            const int from = source;                                                               \
            const void *offer = from >= 0 && from < width ? offers[lane - own + from] : nullptr;   \
            return offer ? *static_cast<const Value *>(offer) : value;                             \
        });                                                                                        \
    }

FPMAP_CPU_SHUFFLE(__shfl_sync, by &(width - 1))
FPMAP_CPU_SHUFFLE(__shfl_up_sync, own - by)
FPMAP_CPU_SHUFFLE(__shfl_down_sync, own + by)
FPMAP_CPU_SHUFFLE(__shfl_xor_sync, own ^ by)

static inline fpmap_u64 __ballot_sync(fpmap_u64 mask, bool vote)
{
    return mask & fpmap_exchange(vote, [](const void *const *offers, int) {
               fpmap_u64 votes = 0;
               for (int lane = 0; lane < warpSize; lane++) {
                   const bool yes = offers[lane] && *static_cast<const bool *>(offers[lane]);
                   votes |= static_cast<fpmap_u64>(yes) << lane;
               }
               return votes;
           });
}

#define __any_sync(mask, vote) (__ballot_sync(mask, vote) != 0)
#define __all_sync(mask, vote) (__ballot_sync(mask, !(vote)) == 0)

template <typename Value, typename Update>
static inline Value fpmap_update(Value *address, Update update)
{
    Value seen;
    __atomic_load(address, &seen, __ATOMIC_RELAXED);
    for (Value next = update(seen); !__atomic_compare_exchange(
             address, &seen, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);) {
        next = update(seen);
    }
    return seen;
}

#define FPMAP_CPU_ATOMIC(name, Value, result)                                                      \
    static inline Value name(Value *address, Value value)                                          \
    {                                                                                              \
        return fpmap_update(address, [=](Value old) { return result; });                           \
    }

#define FPMAP_CPU_INTEGER_ATOMICS(Value)                                                           \
    FPMAP_CPU_ATOMIC(atomicAdd, Value, old + value)                                                \
    FPMAP_CPU_ATOMIC(atomicSub, Value, old - value)                                                \
    FPMAP_CPU_ATOMIC(atomicMin, Value, min(old, value))                                            \
    FPMAP_CPU_ATOMIC(atomicMax, Value, max(old, value))                                            \
    FPMAP_CPU_ATOMIC(atomicOr, Value, old | value)                                                 \
    FPMAP_CPU_ATOMIC(atomicAnd, Value, old &value)                                                 \
    FPMAP_CPU_ATOMIC(atomicExch, Value, (static_cast<void>(old), value))                           \
    static inline Value atomicCAS(Value *address, Value expected, Value value)                     \
    {                                                                                              \
        return fpmap_update(address, [=](Value old) { return old == expected ? value : old; });    \
    }

FPMAP_CPU_ATOMIC(atomicAdd, float, old + value)
FPMAP_CPU_ATOMIC(atomicAdd, double, old + value)
FPMAP_CPU_INTEGER_ATOMICS(int)
FPMAP_CPU_INTEGER_ATOMICS(unsigned)
FPMAP_CPU_INTEGER_ATOMICS(unsigned long long)
