/* Steps of power series. Their results are not normalised: lo may be a few times too large. */

/* big + small, where small is below a third of big. */
FPMAP_INLINE PAIR_T PAIR(add_smaller)(PAIR_T big, PAIR_T small)
{
    const PAIR_T sum = PAIR(fast_two_sum)(big.hi, small.hi);
    return PAIR(make)(sum.hi, WORD(add_rn)(sum.lo, WORD(add_rn)(big.lo, small.lo)));
}

FPMAP_INLINE PAIR_T PAIR(times_word)(PAIR_T x, WORD_T word)
{
    const PAIR_T product = PAIR(two_product)(x.hi, word);
    return PAIR(make)(product.hi, WORD(fma_rn)(x.lo, word, product.lo));
}

FPMAP_INLINE PAIR_T PAIR(times)(PAIR_T x, PAIR_T y)
{
    const PAIR_T product = PAIR(times_word)(x, y.hi);
    return PAIR(make)(product.hi, WORD(fma_rn)(x.hi, y.lo, product.lo));
}

/* The sum of c[n stride] z^n for n below `terms`. Only the first `wide` need both words. */
FPMAP_INLINE PAIR_T PAIR(horner)(const PAIR_T *c, int stride, int terms, int wide, PAIR_T z)
{
    int index = (terms - 1) * stride;
    PAIR_T sum = PAIR(make)(c[index].hi, 0);
    FPMAP_UNROLL
    for (int n = terms - 2; n >= 0; n--) {
        index -= stride;
        sum = n < wide ? PAIR(add_smaller)(c[index], PAIR(times)(sum, z))
                       : PAIR(make)(WORD(fma_rn)(sum.hi, z.hi, c[index].hi), 0);
    }
    return sum;
}

/* For |t| <= 2^-7: atanh(t) if sign is 1, and atan(t) if it is -1. Normalised. */
FPMAP_INLINE PAIR_T PAIR(arc_series)(PAIR_T t, WORD_T sign)
{
    const PAIR_T z = PAIR(times)(t, PAIR(scale)(t, sign));
    const PAIR_T rest = PAIR(horner)(PAIR(inverse_odd)() + 1, 1, PAIR_CONSTANT(ARC_TERMS),
                                     PAIR_CONSTANT(ARC_WIDE_TERMS), z);
    const PAIR_T sum = PAIR(add_smaller)(t, PAIR(times)(PAIR(times)(rest, z), t));
    return PAIR(fast_two_sum)(sum.hi, sum.lo);
}
