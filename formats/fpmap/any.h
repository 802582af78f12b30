/*
 * Conversion between any two formats:
 *
 *     mp256_t wide = FPMAP_CONVERT(mp256, dd, x);      x must be a variable
 *
 * It is exact if the destination holds the value, and otherwise rounds once, to nearest even. A
 * pair gets the nearest word, and the nearest word to what that leaves.
 *
 * Each format has a to_any and a from_any. Once those are inlined, all that is left is the work
 * that the two formats need.
 */
#ifndef FPMAP_ANY_H
#define FPMAP_ANY_H

#include "target.h"

#define FPMAP_CONVERT(to, from, x) to##_from_any(from##_to_any(&(x)))

typedef struct {
    int bits; /* of the source's significand */

    /* The nearest double, and the nearest to what that leaves. Exact, but for an mpN. */
    double hi;
    double lo;

    /* An mpN itself. For any other format `limb` is null. */
    const fpmap_u32 *limb;
    int exponent;
    fpmap_u32 sign;
} fpmap_any_t;

FPMAP_INLINE fpmap_any_t fpmap_any(int bits, double hi, double lo)
{
    const fpmap_any_t any = {bits, hi, lo, 0, 0, 0};
    return any;
}

/* hi + lo rounded to odd, so that rounding it on to fewer bits is as good as rounding once. */
FPMAP_INLINE double fpmap_any_to_odd(fpmap_any_t x)
{
    union {
        double value;
        fpmap_u64 bits;
    } odd;
    odd.value = x.hi;
    if (x.lo > 0 || x.lo < 0) {
        odd.bits = (odd.bits - ((x.lo < 0) != (x.hi < 0))) | 1;
    }
    return odd.value;
}

#endif
