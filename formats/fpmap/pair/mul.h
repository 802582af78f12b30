/*
 * Multiplication of pairs: 7 operations, within 5 u^2.
 *
 * Scale both high words into [1, 2). If their product is below 2, both cross terms join a tail
 * below 4u, so each rounding costs at most 2 u^2, and dropping x.lo * y.lo costs u^2. If it is not,
 * the errors come to 7 u^2, of a product twice as large.
 */

FPMAP_INLINE PAIR_T PAIR(mul_finite)(PAIR_T x, PAIR_T y)
{
    const PAIR_T product = PAIR(two_product)(x.hi, y.hi);
    const WORD_T tail = WORD(fma_rn)(x.lo, y.hi, WORD(fma_rn)(x.hi, y.lo, product.lo));
    return PAIR(fast_two_sum)(product.hi, tail);
}

FPMAP_INLINE PAIR_T PAIR(mul_ieee)(PAIR_T x, PAIR_T y)
{
    return PAIR(settle)(PAIR(mul_finite)(x, y), WORD(mul_rn)(x.hi, y.hi), 2);
}
