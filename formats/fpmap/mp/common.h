/* The parts of mpN that do not depend on N: the exponent's meaning, and work on single limbs. */
#ifndef FPMAP_MP_COMMON_H
#define FPMAP_MP_COMMON_H

#include "../f64.h"
#include "../quadrant.h"
#include "constants.h"

/* The special values sort by exponent as they do by magnitude. */
#define MP_EXPONENT_MAX 0x3fffffff
#define MP_EXPONENT_ZERO (-0x7fffffff - 1)
#define MP_EXPONENT_INFINITY 0x7ffffffe
#define MP_EXPONENT_NAN 0x7fffffff

#define MP_TOP_BIT 0x80000000U

/* Power-of-two steps enough to shift across the longest intermediate, of 257 limbs. */
#define MP_SHIFT_LEVELS 9

FPMAP_INLINE bool mp_exponent_is_regular(int exponent)
{
    return (fpmap_u32)exponent + MP_EXPONENT_MAX <= 2U * MP_EXPONENT_MAX;
}

FPMAP_INLINE fpmap_u64 limb_join(fpmap_u32 high, fpmap_u32 low)
{
    return (fpmap_u64)high << 32 | low;
}

/* Of a limb that is not zero. */
FPMAP_INLINE int limb_leading_zeros(fpmap_u32 limb)
{
#if FPMAP_NVIDIA
    return __clz((int)limb);
#else
    return __builtin_clz(limb);
#endif
}

/* The high limb of (high, low) << count, for a count below 32. */
FPMAP_INLINE fpmap_u32 limb_funnel_left(fpmap_u32 high, fpmap_u32 low, int count)
{
#if FPMAP_NVIDIA
    return __funnelshift_l(low, high, count);
#else
    return (fpmap_u32)(limb_join(high, low) << count >> 32);
#endif
}

/* The low limb of (high, low) >> count, for a count below 32. */
FPMAP_INLINE fpmap_u32 limb_funnel_right(fpmap_u32 high, fpmap_u32 low, int count)
{
#if FPMAP_NVIDIA
    return __funnelshift_r(low, high, count);
#else
    return (fpmap_u32)(limb_join(high, low) >> count);
#endif
}

FPMAP_INLINE fpmap_u64 limb_pair_multiply_high(fpmap_u64 a, fpmap_u64 b)
{
#if FPMAP_NVIDIA
    return __umul64hi(a, b);
#else
    return (fpmap_u64)(__extension__((unsigned __int128)a * b) >> 64);
#endif
}

/* One column of a product: a 96-bit sum of limb products. */
typedef struct {
    fpmap_u32 low;
    fpmap_u32 high;
    fpmap_u32 carries;
} limb_column_t;

FPMAP_INLINE void limb_column_add(limb_column_t *column, fpmap_u32 a, fpmap_u32 b)
{
#if FPMAP_NVIDIA
    /* ptxas fuses the first two into one IMAD.WIDE, and the third runs on another pipe. */
    asm volatile("mad.lo.cc.u32 %0, %3, %4, %0;"
                 "madc.hi.cc.u32 %1, %3, %4, %1;"
                 "addc.u32 %2, %2, 0;"
                 : "+r"(column->low), "+r"(column->high), "+r"(column->carries)
                 : "r"(a), "r"(b));
#else
    const fpmap_u64 product = (fpmap_u64)a * b;
    const fpmap_u64 sum = limb_join(column->high, column->low) + product;
    column->low = (fpmap_u32)sum;
    column->high = (fpmap_u32)(sum >> 32);
    column->carries += sum < product;
#endif
}

/* Returns the finished limb, and leaves its carry as the start of the next column. */
FPMAP_INLINE fpmap_u32 limb_column_next(limb_column_t *column)
{
    const fpmap_u32 limb = column->low;
    column->low = column->high;
    column->high = column->carries;
    column->carries = 0;
    return limb;
}

/* A little more than 2^126 / top, where top is the first 64 bits of a normalised divisor. */
FPMAP_INLINE fpmap_u64 limb_divisor_inverse(fpmap_u64 top)
{
    return (fpmap_u64)f64_mul_rn(f64_reciprocal((double)top), 0x1.000000000001p126);
}

/*
 * The next digit of a long division, from the first 64 bits of the remainder. It is never too
 * small, and about once in 2^17 times it is one too large.
 */
FPMAP_INLINE fpmap_u32 limb_estimate_digit(fpmap_u64 top, fpmap_u64 inverse)
{
    const fpmap_u64 digit = (limb_pair_multiply_high(top, inverse) + 2) >> 30;
    return digit >> 32 ? ~0U : (fpmap_u32)digit;
}

#endif
