/* cg's kernels, put together as the host would, for clang-tidy to read: in a GPU's shape. */
#include "device/cpu/runtime.cuh"

#include "formats/fpmap/f32.h"
#include "formats/fpmap/f64.h"
#include "formats/real.cuh"
FPMAP_DEFINE_REAL(real, f32);
FPMAP_DEFINE_REAL(accum, f64);

/* With -DCG_THREADS=1 it is the CPU's. */
#ifndef CG_THREADS
#define CG_THREADS 256
#endif
#define CG_WIDTH 2
#define CG_BATCH 4
#define CG_CAPACITY 2048
#define CG_CALLS 0
#define CG_DIVIDE f64_div
#include "apps/cg/cg.cu"
FPMAP_CPU_ENTRY(cg_start)
FPMAP_CPU_ENTRY(cg_multiply)
FPMAP_CPU_ENTRY(cg_descend)
FPMAP_CPU_ENTRY(cg_turn)
