/* Taking the nearest multiple of a constant from an argument (Cody and Waite). */

typedef struct {
    WORD_T word;
    int value;
} PAIR(whole_t);

/* Adding 1.5 * 2^(bits - 1) rounds x * factor to an integer, and leaves it in the low bits. */
FPMAP_INLINE PAIR(whole_t) PAIR(nearest_whole)(WORD_T x, WORD_T factor)
{
    const WORD_T shifter = 3 * WORD(power_of_two)(WORD_BITS - 2);
    const WORD_T shifted = WORD(fma_rn)(x, factor, shifter);
    const PAIR(whole_t) whole = {WORD(sub_rn)(shifted, shifter),
                                 (int)(WORD(to_bits)(shifted) - WORD(to_bits)(shifter))};
    return whole;
}

/* x - k c, with c in three words, so that a large k costs no accuracy. Not normalised. */
FPMAP_INLINE PAIR_T PAIR(reduce)(PAIR_T x, WORD_T k, WORD_T c1, WORD_T c2, WORD_T c3)
{
    const WORD_T high = WORD(fma_rn)(-k, c1, x.hi); /* exact */
    const PAIR_T middle = PAIR(two_product)(-k, c2);
    const PAIR_T low = PAIR(two_sum)(x.lo, middle.hi);
    const PAIR_T sum = PAIR(two_sum)(high, low.hi);
    const WORD_T rest = WORD(fma_rn)(-k, c3, middle.lo);
    return PAIR(make)(sum.hi, WORD(add_rn)(sum.lo, WORD(add_rn)(low.lo, rest)));
}
