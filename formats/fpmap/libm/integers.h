/* Integers of n limbs, the least significant first, for exact remainders. All loops stay rolled. */
#ifndef FPMAP_LIBM_INTEGERS_H
#define FPMAP_LIBM_INTEGERS_H

#include "../target.h"

/* Negative, zero or positive, as a - b is. */
FPMAP_INLINE int fpmap_integer_compare(const fpmap_u32 *a, const fpmap_u32 *b, int n)
{
    FPMAP_ROLLED
    for (int i = n - 1; i >= 0; i--) {
        if (a[i] != b[i]) {
            return a[i] < b[i] ? -1 : 1;
        }
    }
    return 0;
}

FPMAP_INLINE void fpmap_integer_sub(fpmap_u32 *difference, const fpmap_u32 *a, const fpmap_u32 *b,
                                    int n)
{
    fpmap_u64 borrow = 0;
    FPMAP_ROLLED
    for (int i = 0; i < n; i++) {
        const fpmap_u64 limb = (fpmap_u64)a[i] - b[i] - borrow;
        difference[i] = (fpmap_u32)limb;
        borrow = limb >> 63;
    }
}

FPMAP_INLINE void fpmap_integer_double(fpmap_u32 *a, int n)
{
    FPMAP_ROLLED
    for (int i = n - 1; i > 0; i--) {
        a[i] = a[i] << 1 | a[i - 1] >> 31;
    }
    a[0] <<= 1;
}

/* The 32 bits from a position up, with zeros beyond both ends. */
FPMAP_INLINE fpmap_u32 fpmap_integer_bits(const fpmap_u32 *a, int n, int position)
{
    const int i = position >> 5;
    const fpmap_u64 low = i >= 0 && i < n ? a[i] : 0;
    const fpmap_u64 high = i >= -1 && i < n - 1 ? a[i + 1] : 0;
    return (fpmap_u32)((high << 32 | low) >> (position & 31));
}

/* How many bits there are up to the highest that is set. */
FPMAP_INLINE int fpmap_integer_length(const fpmap_u32 *a, int n)
{
    int last = 0;
    FPMAP_ROLLED
    for (int i = 1; i < n; i++) {
        last = a[i] != 0 ? i : last;
    }
    int length = 32 * last;
    FPMAP_ROLLED
    for (fpmap_u32 top = a[last]; top != 0; top >>= 1) {
        length++;
    }
    return length;
}

/* a = |a - b 2^position|, or with `add`, the sum. Returns whether the difference was negative. */
FPMAP_NEVER_INLINE bool fpmap_integer_adjust(fpmap_u32 *a, int n, fpmap_u64 b, int position,
                                             bool add)
{
    const fpmap_u32 limbs[2] = {(fpmap_u32)b, (fpmap_u32)(b >> 32)};
    fpmap_u64 carry = !add;
    FPMAP_ROLLED
    for (int i = 0; i < n; i++) {
        const fpmap_u32 limb = fpmap_integer_bits(limbs, 2, 32 * i - position);
        carry += (fpmap_u64)a[i] + (add ? limb : ~limb);
        a[i] = (fpmap_u32)carry;
        carry >>= 32;
    }
    if (add || carry) {
        return false;
    }
    carry = 1;
    FPMAP_ROLLED
    for (int i = 0; i < n; i++) {
        carry += ~a[i];
        a[i] = (fpmap_u32)carry;
        carry >>= 32;
    }
    return true;
}

/*
 * Long division, a bit at a time. Given rest < divisor < 2^(32n - 2), leaves in `rest` twice the
 * distance from rest 2^steps to the multiple of the divisor below it, or to the nearest, with ties
 * to even. Returns whether that multiple is above.
 */
FPMAP_NEVER_INLINE bool fpmap_integer_modulo(fpmap_u32 *rest, const fpmap_u32 *divisor, int n,
                                             int steps, bool nearest)
{
    bool odd = false;
    FPMAP_ROLLED
    for (int step = 0; step < steps; step++) {
        fpmap_integer_double(rest, n);
        odd = fpmap_integer_compare(rest, divisor, n) >= 0;
        if (odd) {
            fpmap_integer_sub(rest, rest, divisor, n);
        }
    }
    fpmap_integer_double(rest, n);
    if (!nearest || fpmap_integer_compare(rest, divisor, n) + odd <= 0) {
        return false;
    }
    fpmap_integer_sub(rest, rest, divisor, n);
    fpmap_integer_sub(rest, divisor, rest, n);
    return true;
}

#endif
