/*
 * The reduction of an angle of any size, in integers (Payne and Hanek): x 2/pi in fixed point, with
 * one limb before the point. The bits of 2/pi that would only add multiples of 2^32 are skipped.
 */
#ifndef FPMAP_QUADRANT_H
#define FPMAP_QUADRANT_H

#include "target.h"

#include "quadrant_constants.h"

/* The 32 bits of 2/pi that follow the first `skip` after the point; `skip` may be negative. */
FPMAP_INLINE fpmap_u32 fpmap_two_over_pi_bits(int skip)
{
    const int index = skip >> 5;
    const fpmap_u64 high = index >= 0 ? fpmap_two_over_pi()[index] : 0;
    const fpmap_u64 low = index >= -1 ? fpmap_two_over_pi()[index + 1] : 0;
    return (fpmap_u32)((high << 32 | low) >> (32 - (skip & 31)));
}

/* Adds or subtracts digit 2^scale 2/pi, to within `digit` units of the last of n limbs. */
FPMAP_OUTLINE void fpmap_quadrants_add(fpmap_u32 *quadrants, int n, fpmap_u32 digit, int scale,
                                       bool subtract)
{
    fpmap_u64 sum = 0;
    FPMAP_ROLLED
    for (int i = 0; i < n; i++) {
        const fpmap_u32 bits = fpmap_two_over_pi_bits(scale + 32 * (n - 2 - i));
        sum = (fpmap_u64)(subtract ? ~bits : bits) * digit + quadrants[i] + (sum >> 32);
        quadrants[i] = (fpmap_u32)sum;
    }
}

/*
 * Splits the sum into the nearest integer, which it leaves in the top limb, and the distance to it,
 * in the others. Returns whether the sum was below that integer.
 */
FPMAP_OUTLINE bool fpmap_quadrants_split(fpmap_u32 *quadrants, int n)
{
    const bool below = quadrants[n - 2] >> 31;
    quadrants[n - 1] += below;
    FPMAP_ROLLED
    for (int i = 0; i < n - 1; i++) {
        quadrants[i] ^= below ? ~0U : 0;
    }
    return below;
}

#endif
