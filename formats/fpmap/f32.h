/*
 * f32: IEEE single precision.
 *
 * The _fast operations are a GPU's special-function unit with the least code round it. The host
 * has no such unit, so there they are short sequences that vectorise, for normal operands only.
 */
#ifndef FPMAP_F32_H
#define FPMAP_F32_H

#include "any.h"

typedef float f32_t;

#define IEEE(name) f32_##name
#define IEEE_T float
#define IEEE_BITS_T fpmap_u32
#define IEEE_FRACTION_BITS 23
#define IEEE_BIAS 127
#define IEEE_ROUNDED(name) __f##name##_rn
#if FPMAP_GPU
#define IEEE_LIBM(name) name##f
#else
#define IEEE_LIBM(name) __builtin_##name##f
#endif
#include "ieee.h"

#define F32_LOG2_E 0x1.715476p0f

/* 1/x within 1 ulp, where both are normal. */
FPMAP_INLINE float f32_reciprocal(float x)
{
#if FPMAP_NVIDIA
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#elif FPMAP_AMD
    return __builtin_amdgcn_rcpf(x);
#else
    return f32_div_rn(1, x);
#endif
}

FPMAP_INLINE float f32_div_fast(float x, float y)
{
#if FPMAP_NVIDIA
    return __fdividef(x, y);
#elif FPMAP_AMD
    return x * f32_reciprocal(y);
#else
    /* Negating the bits negates the logarithm; each Newton step then doubles the 4 good bits. */
    float inverse = f32_from_bits(0x7ef311c7U - f32_to_bits(y));
    FPMAP_UNROLL
    for (int step = 0; step < 3; step++) {
        inverse = f32_fma(inverse, f32_fma(-y, inverse, 1), inverse);
    }
    return x * inverse;
#endif
}

FPMAP_INLINE float f32_sqrt_fast(float x)
{
#if FPMAP_NVIDIA
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#elif FPMAP_AMD
    return __builtin_amdgcn_sqrtf(x);
#else
    float inverse = f32_from_bits(0x5f375a86U - (f32_to_bits(x) >> 1));
    FPMAP_UNROLL
    for (int step = 0; step < 3; step++) {
        inverse = f32_fma(0.5f * inverse, f32_fma(-x * inverse, inverse, 1), inverse);
    }
    return x * inverse;
#endif
}

/* 2^(x log2 e). Rounding that product costs about |x| ulp. */
FPMAP_INLINE float f32_exp_fast(float x)
{
#if FPMAP_GPU
    return __expf(x);
#else
    const float shifter = 0x1.8p23f;
    float power = x * F32_LOG2_E;
    power = power < -127 ? -127 : power;
    power = power > 128 ? 128 : power;
    const float whole = f32_floor(power + 0.5f);
    const float rest = (power - whole) * (1 / F32_LOG2_E);
    float series = 1;
    FPMAP_UNROLL
    for (int term = 6; term > 0; term--) {
        series = f32_fma(series, rest * (1 / (float)term), 1);
    }
    return series * f32_power_of_two((int)(f32_to_bits(whole + shifter) - f32_to_bits(shifter)));
#endif
}

#endif
