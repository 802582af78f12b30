/*
 * A kernel's own reading of how long it ran, on two counters: the multiprocessor's cycles, and a
 * steady timer. Their ratio is the clock that the kernel really had.
 */
#ifndef FPMAP_STOPWATCH_CUH
#define FPMAP_STOPWATCH_CUH

#include "formats/fpmap/target.h"

struct Stopwatch {
    fpmap_u64 cycles;
    fpmap_u64 ticks;
};

static __device__ inline Stopwatch stopwatch_read()
{
    Stopwatch now = {0, 0};
#if FPMAP_NVIDIA
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now.ticks) : : "memory");
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(now.cycles) : : "memory");
#elif FPMAP_AMD
#if __has_builtin(__builtin_amdgcn_s_memrealtime)
    now.ticks = __builtin_amdgcn_s_memrealtime();
    now.cycles = __builtin_readcyclecounter();
#endif
#endif
    return now;
}

/* Thread 0 reports. The CPU has nothing to report, and a branch here would stop vectorisation. */
static __device__ inline void stopwatch_report(Stopwatch *elapsed, Stopwatch start, int thread)
{
#if FPMAP_GPU
    const Stopwatch now = stopwatch_read();
    if (thread == 0) {
        elapsed->cycles = now.cycles - start.cycles;
        elapsed->ticks = now.ticks - start.ticks;
    }
#endif
}

#endif
