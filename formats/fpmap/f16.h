/* f16: IEEE half precision, as a scalar (f16_t) and as a packed pair (f16x2_t). */
#ifndef FPMAP_F16_H
#define FPMAP_F16_H

#include "f32.h"
#include "f64.h"

typedef struct {
    fpmap_u16 bits;
} f16_t;

typedef struct {
    fpmap_u32 bits;
} f16x2_t;

FPMAP_INLINE float f16_to_f32(f16_t x)
{
#if FPMAP_NVIDIA
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
#elif FPMAP_AMD
    return (float)__builtin_bit_cast(_Float16, x);
#else
    const fpmap_u32 magnitude = x.bits & 0x7fffU;
    const fpmap_u32 sign = (fpmap_u32)(x.bits & 0x8000U) << 16;
    const fpmap_u32 rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    const fpmap_u32 normal = (magnitude << 13) + (rebias << 23);
    const fpmap_u32 subnormal = f32_to_bits((float)(int)magnitude * 0x1p-24f);
    return f32_from_bits(sign | (magnitude < 0x400 ? subnormal : normal));
#endif
}

FPMAP_INLINE f16_t f16_from_f32(float x)
{
    f16_t narrow;
#if FPMAP_NVIDIA
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
#elif FPMAP_AMD
    narrow = __builtin_bit_cast(f16_t, (_Float16)x);
#else
    const fpmap_u32 magnitude = f32_to_bits(x) & 0x7fffffffU;
    const fpmap_u32 odd = (magnitude >> 13) & 1;
    const fpmap_u32 normal = (magnitude - ((127U - 15U) << 23) + 0xfff + odd) >> 13;
    /* The last place of 0.5f is the spacing of f16's subnormals, so this sum rounds to them. */
    const fpmap_u32 subnormal =
        f32_to_bits(f32_add_rn(f32_from_bits(magnitude), 0.5f)) - f32_to_bits(0.5f);
    fpmap_u32 bits = magnitude < f32_to_bits(0x1p-14f) ? subnormal : normal;
    bits = magnitude >= f32_to_bits(0x1p16f) ? 0x7c00 : bits;
    bits = magnitude > 0x7f800000 ? 0x7e00 : bits;
    narrow.bits = (fpmap_u16)(bits | ((f32_to_bits(x) >> 16) & 0x8000));
#endif
    return narrow;
}

#define NARROW(name) f16_##name
#define PACKED(name) f16x2_##name
#if FPMAP_NVIDIA
#define NARROW_PTX_TYPE "f16"
#elif FPMAP_AMD
#define NARROW_AMD_TYPE _Float16
#endif
#include "narrow/narrow.h"

#endif
