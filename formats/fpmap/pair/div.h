/*
 * Division of pairs, within 10 u^2, from one reciprocal of a word.
 *
 * The first quotient is corrected to x / y.hi before the low word is computed. With y.hi scaled
 * into [1, 2), that leaves a remainder below (1 + 1/y.hi) u, which its own roundings, the
 * reciprocal's 1 ulp and the neglect of y.lo spoil by at most 9 u^2.
 */

/* x - quotient * y_hi */
FPMAP_INLINE WORD_T PAIR(remainder)(PAIR_T x, WORD_T y_hi, WORD_T quotient)
{
    return WORD(add_rn)(WORD(fma_rn)(-quotient, y_hi, x.hi), x.lo);
}

FPMAP_INLINE PAIR_T PAIR(div_by_inverse)(PAIR_T x, PAIR_T y, WORD_T inverse)
{
    const WORD_T estimate = WORD(mul_rn)(x.hi, inverse);
    const WORD_T quotient = WORD(fma_rn)(PAIR(remainder)(x, y.hi, estimate), inverse, estimate);
    const WORD_T rest = WORD(fma_rn)(-quotient, y.lo, PAIR(remainder)(x, y.hi, quotient));
    return PAIR(fast_two_sum)(quotient, WORD(mul_rn)(rest, inverse));
}

/* Right if y.hi, its reciprocal and the quotient are all normal; else zero, infinite or NaN. */
FPMAP_INLINE PAIR_T PAIR(div_ordinary)(PAIR_T x, PAIR_T y)
{
    return PAIR(div_by_inverse)(x, y, WORD(reciprocal)(y.hi));
}

/* A divisor in the top two binades has no normal reciprocal. Infinity times 0 makes that a NaN. */
FPMAP_INLINE PAIR_T PAIR(div_finite)(PAIR_T x, PAIR_T y)
{
    const WORD_T infinite_if_huge = WORD(mul_rn)(y.hi, 4);
    return PAIR(div_by_inverse)(x, y, WORD(fma_rn)(infinite_if_huge, 0, WORD(reciprocal)(y.hi)));
}

/* Scales both operands, so that a huge or tiny divisor has a normal reciprocal. */
FPMAP_OUTLINE PAIR_T PAIR(div_any)(PAIR_T x, PAIR_T y)
{
    const int exponent = WORD(exponent)(y.hi);
    const int edge = WORD_MAX_EXPONENT - WORD_BITS;
    const int shift = exponent > edge ? -4 : (exponent < -edge ? 2 * WORD_BITS : 0);
    const WORD_T power = WORD(power_of_two)(shift);
    const PAIR_T quotient = PAIR(div_ordinary)(PAIR(scale)(x, power), PAIR(scale)(y, power));
    /* Squaring takes a word at either end of the range to an infinity or a zero. */
    const WORD_T high = WORD(div_rn)(x.hi, y.hi);
    return PAIR(settle)(quotient, high, WORD(abs)(high));
}

/* A GPU gains from branching round the rare case; the host gains more from vectorising. */
FPMAP_INLINE PAIR_T PAIR(div_ieee)(PAIR_T x, PAIR_T y)
{
#if FPMAP_GPU
    const PAIR_T quotient = PAIR(div_ordinary)(x, y);
    if (PAIR(is_ordinary)(quotient)) {
        return quotient;
    }
#endif
    return PAIR(div_any)(x, y);
}
