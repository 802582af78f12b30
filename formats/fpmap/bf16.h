/* bf16: the upper half of an f32, as a scalar (bf16_t) and as a packed pair (bf16x2_t). */
#ifndef FPMAP_BF16_H
#define FPMAP_BF16_H

#include "f32.h"
#include "f64.h"

typedef struct {
    fpmap_u16 bits;
} bf16_t;

typedef struct {
    fpmap_u32 bits;
} bf16x2_t;

FPMAP_INLINE float bf16_to_f32(bf16_t x)
{
    return f32_from_bits((fpmap_u32)x.bits << 16);
}

FPMAP_INLINE bf16_t bf16_from_f32(float x)
{
    bf16_t narrow;
#if FPMAP_NVIDIA >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
#else
    const fpmap_u32 bits = f32_to_bits(x);
    const fpmap_u32 rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
    narrow.bits = (fpmap_u16)((bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : rounded);
#endif
    return narrow;
}

#define NARROW(name) bf16_##name
#define PACKED(name) bf16x2_##name
#if FPMAP_NVIDIA >= 800
#define NARROW_PTX_TYPE "bf16"
#endif
#if FPMAP_NVIDIA >= 800 && FPMAP_NVIDIA < 900
/* These chips have a bf16 fma, but no add or mul. */
#define NARROW_FMA_ONLY_ONE 0x3f80U
#endif
#include "narrow/narrow.h"

#endif
