/*
 * CUDA's words, for a host C++ compiler.
 *
 * A kernel is inlined into a loop over threadIdx.x. The coordinates are private to this file and
 * their addresses are never taken, so the compiler sees through them and vectorises that loop, as
 * long as the kernel's own loops are sure to run at least once.
 */
#include "device/cpu/block.h"

#define __global__ inline __attribute__((always_inline, visibility("hidden")))
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)

/* A block's threads all run on one host thread, and it runs one block at a time. */
#define __shared__ static thread_local

static thread_local CpuIndex threadIdx;
static thread_local CpuIndex blockIdx;
static thread_local CpuIndex blockDim;
static thread_local CpuIndex gridDim;
static thread_local CpuBlock *fpmap_block;

/*
 * Emitted only if a kernel calls it, so the back end can tell that threads need fibers. It has no
 * parameter, or the compiler might emit only a copy that is specialised for one.
 */
static thread_local bool fpmap_only_warp;

extern "C" inline __attribute__((noinline, visibility("default"))) void fpmap_barrier()
{
    const CpuIndex self = threadIdx;
    fpmap_block->barrier(fpmap_only_warp);
    threadIdx = self;
}

#define __syncwarp(...) (fpmap_only_warp = true, fpmap_barrier())
#define __syncthreads() (fpmap_only_warp = false, fpmap_barrier())

/* Takes the kernel's arguments from the array one by one, and then runs the threads. */
template <auto kernel, typename... Pending> struct Unpack;

template <auto kernel> struct Unpack<kernel> {
    template <typename... Taken>
    static __attribute__((flatten)) void run(int first, int count, void **, Taken... taken)
    {
#pragma omp simd
        for (int x = first; x < first + count; x++) {
            threadIdx.x = x;
            kernel(taken...);
        }
    }
};

/* The host holds a device pointer as a void *, whatever the kernel calls it. */
template <typename Type> struct __attribute__((may_alias)) Argument {
    Type value;
};

template <auto kernel, typename Next, typename... Pending> struct Unpack<kernel, Next, Pending...> {
    template <typename... Taken>
    static void run(int first, int count, void **arguments, Taken... taken)
    {
        const Next next = static_cast<const Argument<Next> *>(*arguments)->value;
        Unpack<kernel, Pending...>::run(first, count, arguments + 1, taken..., next);
    }
};

template <auto kernel, typename... Parameters>
static void fpmap_enter(CpuBlock *block, void (*)(Parameters...))
{
    fpmap_block = block;
    gridDim = block->grid;
    blockDim = block->size;
    blockIdx = block->index;
    threadIdx = block->first;
    Unpack<kernel, Parameters...>::run(block->first.x, block->count, block->arguments);
}

#define FPMAP_CPU_ENTRY(name)                                                                      \
    extern "C"                                                                                     \
        __attribute__((flatten, visibility("default"))) void fpmap_entry_##name(CpuBlock *block)   \
    {                                                                                              \
        fpmap_enter<name>(block, static_cast<decltype(&name)>(nullptr));                           \
    }

/* Flushing is a mode of the processor, which the back end sets while this module's kernels run. */
#if defined(FPMAP_FLUSH_TO_ZERO)
extern "C" __attribute__((visibility("default"))) const bool fpmap_flush_to_zero = true;
#endif
