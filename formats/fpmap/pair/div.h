/*
 * Division of pairs, within 10 u^2, from one reciprocal of a word.
 *
 * The first quotient is corrected once before the low word is computed. That leaves a remainder
 * below u, which the reciprocal's own error can no longer spoil.
 */

FPMAP_INLINE WORD_T PAIR(remainder)(PAIR_T x, PAIR_T y, WORD_T quotient)
{
    const WORD_T high = WORD(fma_rn)(-quotient, y.hi, x.hi);
    return WORD(fma_rn)(-quotient, y.lo, WORD(add_rn)(high, x.lo));
}

/* Right if y.hi, its reciprocal and the quotient are all normal; else zero, infinite or NaN. */
FPMAP_INLINE PAIR_T PAIR(div_ordinary)(PAIR_T x, PAIR_T y)
{
    const WORD_T inverse = WORD(reciprocal)(y.hi);
    const WORD_T estimate = WORD(mul_rn)(x.hi, inverse);
    const WORD_T quotient = WORD(fma_rn)(PAIR(remainder)(x, y, estimate), inverse, estimate);
    return PAIR(fast_two_sum)(quotient, WORD(mul_rn)(PAIR(remainder)(x, y, quotient), inverse));
}

FPMAP_OUTLINE PAIR_T PAIR(div_any)(PAIR_T x, PAIR_T y)
{
    const int exponent = WORD(exponent)(y.hi);
    const int edge = WORD_MAX_EXPONENT - WORD_BITS;
    const int shift = exponent > edge ? -4 : (exponent < -edge ? 2 * WORD_BITS : 0);
    const WORD_T power = WORD(power_of_two)(shift);
    const PAIR_T quotient = PAIR(div_ordinary)(PAIR(scale)(x, power), PAIR(scale)(y, power));
    return PAIR(settle)(quotient, WORD(div_rn)(x.hi, y.hi));
}

/* A GPU gains from branching round the rare case; the host gains more from vectorising. */
FPMAP_INLINE PAIR_T PAIR(div)(PAIR_T x, PAIR_T y)
{
#if FPMAP_GPU
    const PAIR_T quotient = PAIR(div_ordinary)(x, y);
    if (WORD(is_normal)(quotient.hi)) {
        return quotient;
    }
#endif
    return PAIR(div_any)(x, y);
}
