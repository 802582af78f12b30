/*
 * Fused multiply-add of pairs, within 4 u^2 of x * y + z whatever cancels.
 *
 * The terms of order 1 and u are summed exactly, and those of order u^2 plainly, which leaves an
 * error of order u^3. If the result is too small to bear that, or is special, all ten words of the
 * exact value are summed instead.
 */

/* Passes of two_sum sort the words of a sum by weight, and leave its value as it is. */
FPMAP_INLINE PAIR_T PAIR(fma_exactly)(PAIR_T x, PAIR_T y, PAIR_T z)
{
    /* The product may overflow where the sum does not. */
    const bool huge = WORD(exponent)(z.hi) > WORD_MAX_EXPONENT - WORD_BITS;
    x = PAIR(scale)(x, WORD(power_of_two)(huge ? -2 : 0));
    z = PAIR(scale)(z, WORD(power_of_two)(huge ? -2 : 0));
    const PAIR_T high = PAIR(two_product)(x.hi, y.hi);
    const PAIR_T left = PAIR(two_product)(x.hi, y.lo);
    const PAIR_T right = PAIR(two_product)(x.lo, y.hi);
    const PAIR_T low = PAIR(two_product)(x.lo, y.lo);
    WORD_T words[10] = {low.lo,   low.hi,  left.lo, right.lo, left.hi,
                        right.hi, high.lo, z.lo,    high.hi,  z.hi};
    FPMAP_ROLLED
    for (int pass = 0; pass < 20; pass++) {
        bool moved = false;
        FPMAP_UNROLL
        for (int i = 1; i < 10; i++) {
            const PAIR_T sum = PAIR(two_sum)(words[i], words[i - 1]);
            moved |= sum.hi != words[i];
            words[i] = sum.hi;
            words[i - 1] = sum.lo;
        }
        if (!moved) {
            break;
        }
    }
    const PAIR_T sum =
        PAIR(scale)(PAIR(make)(words[9], words[8]), WORD(power_of_two)(huge ? 2 : 0));
    return PAIR(fast_two_sum)(sum.hi, sum.lo);
}

/* Terms that cancel exactly give +0, whatever the high words alone would leave. */
FPMAP_OUTLINE PAIR_T PAIR(fma_any)(PAIR_T x, PAIR_T y, PAIR_T z)
{
    const PAIR_T sum = PAIR(fma_exactly)(x, y, z);
    const WORD_T high = WORD(fma_rn)(x.hi, y.hi, z.hi);
    return PAIR(settle)(sum, sum.hi == 0 && high != 0 ? 0 : high, 2);
}

FPMAP_INLINE PAIR_T PAIR(fma)(PAIR_T x, PAIR_T y, PAIR_T z)
{
    const PAIR_T high = PAIR(two_product)(x.hi, y.hi);
    const PAIR_T left = PAIR(two_product)(x.hi, y.lo);
    const PAIR_T right = PAIR(two_product)(x.lo, y.hi);
    const PAIR_T first = PAIR(two_sum)(high.hi, z.hi);

    const PAIR_T cross = PAIR(two_sum)(left.hi, right.hi);
    const PAIR_T tails = PAIR(two_sum)(high.lo, z.lo);
    const PAIR_T partial = PAIR(two_sum)(cross.hi, tails.hi);
    const PAIR_T second = PAIR(two_sum)(partial.hi, first.lo);

    WORD_T third = WORD(fma_rn)(x.lo, y.lo, WORD(add_rn)(left.lo, right.lo));
    third = WORD(add_rn)(third, WORD(add_rn)(cross.lo, tails.lo));
    third = WORD(add_rn)(third, WORD(add_rn)(partial.lo, second.lo));

    const PAIR_T top = PAIR(two_sum)(first.hi, second.hi);
    const PAIR_T result = PAIR(fast_two_sum)(top.hi, WORD(add_rn)(top.lo, third));
    if (WORD(is_normal)(result.hi) &&
        WORD(exponent)(result.hi) >= WORD(exponent)(high.hi) - (WORD_BITS - 8)) {
        return result;
    }
    return PAIR(fma_any)(x, y, z);
}

/* mul, then add: 27 operations, an error of 5 u^2 of the product, and no special values. */
FPMAP_INLINE PAIR_T PAIR(fma_fast)(PAIR_T x, PAIR_T y, PAIR_T z)
{
    return PAIR(add_finite)(PAIR(mul_finite)(x, y), z);
}
