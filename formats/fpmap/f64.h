/* f64: IEEE double precision. */
#ifndef FPMAP_F64_H
#define FPMAP_F64_H

#include "any.h"

typedef double f64_t;

#define IEEE(name) f64_##name
#define IEEE_T double
#define IEEE_BITS_T fpmap_u64
#define IEEE_FRACTION_BITS 52
#define IEEE_BIAS 1023
#define IEEE_ROUNDED(name) __d##name##_rn
#if FPMAP_GPU
#define IEEE_LIBM(name) name
#else
#define IEEE_LIBM(name) __builtin_##name
#endif
#include "ieee.h"

/* 1/x within 1 ulp, where both are normal. A GPU's estimate has 20 bits, and one step cubes it. */
FPMAP_INLINE double f64_reciprocal(double x)
{
#if FPMAP_GPU
    double estimate;
#if FPMAP_NVIDIA
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
#else
    estimate = __builtin_amdgcn_rcp(x);
#endif
    const double error = f64_fma_rn(-x, estimate, 1);
    return f64_fma_rn(estimate, f64_fma_rn(error, error, error), estimate);
#else
    return f64_div_rn(1, x);
#endif
}

/* Division without the last correction, and without the path for extreme operands. */
FPMAP_INLINE double f64_div_fast(double x, double y)
{
#if FPMAP_GPU
    return x * f64_reciprocal(y);
#else
    return x * (1 / y);
#endif
}

#endif
