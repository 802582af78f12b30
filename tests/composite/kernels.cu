/* The composite suite's kernels in one program, as the host would make it, for clang-tidy to read.
 */
#include "device/cpu/runtime.cuh"

#include "formats/fpmap/f32.h"
#include "formats/fpmap/f64.h"
#include "formats/real.cuh"
FPMAP_DEFINE_REAL(real, f32);
FPMAP_DEFINE_REAL(accum, f64);

#define BLOCK 1
#define FUSED 1
#define REAL_BITS 24
#define REAL_IS_PAIR 0
#define REAL_IS_LIMBS 0
#define ACCUM_IS_LIMBS 0
#define DOT 1
#define HAS_ATOMIC 1
#include "composite/sum.cu"
#include "composite/terms.cu"
#include "composite/variance.cu"

#define POINTS 256
#define DEGREE 6
#include "composite/pointwise.cu"
