/* The dense solve's kernels, put together as the host would for a GPU, for clang-tidy to read. */
#include "device/cpu/runtime.cuh"

#include "formats/fpmap/dd.h"
#include "formats/fpmap/f64.h"
#include "formats/real.cuh"
FPMAP_DEFINE_REAL(real, f64);
FPMAP_DEFINE_REAL(accum, dd);

#define LU_ROW_BITS 13
#define LU_NOT_FINITE 0x7ff0000000000000ULL
#define LU_LANES 64
#define LU_SERIAL 0
#define LU_PANEL 32
#define LU_ROWS 32
#define LU_EQUATIONS 64
#define LU_SIDE 16
#define LU_PATCH 4
#define LU_REFINES 1
#include "apps/lu/kernels.cu"
