/* Both particle kernels in one program, put together as the host would, for clang-tidy to read. */
#include "device/cpu/runtime.cuh"

#include "formats/fpmap/dd.h"
#include "formats/fpmap/f32.h"
#include "formats/real.cuh"
FPMAP_DEFINE_REAL(real, f32);
FPMAP_DEFINE_REAL(accum, dd);

#define PER_BOX 8
#define PAIRS_A_TRIP 8
#include "apps/particles/md.cu"
#include "apps/particles/nbody.cu"
FPMAP_CPU_ENTRY(md)
FPMAP_CPU_ENTRY(nbody)
