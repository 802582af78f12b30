/*
 * Addition of pairs: 20 operations, within 2 u^2 whatever cancels.
 *
 * This is Zhang and Aiken's network. It has the gates of the usual "accurate" addition in another
 * order, which shortens the dependent path and lowers the bound from 3 u^2.
 */

FPMAP_INLINE PAIR_T PAIR(add)(PAIR_T x, PAIR_T y)
{
    const PAIR_T high = PAIR(two_sum)(x.hi, y.hi);
    const PAIR_T low = PAIR(two_sum)(x.lo, y.lo);
    const PAIR_T sum = PAIR(fast_two_sum)(high.hi, low.hi);
    const WORD_T errors = WORD(add_rn)(high.lo, low.lo);
    return PAIR(fast_two_sum)(sum.hi, WORD(add_rn)(errors, sum.lo));
}

FPMAP_INLINE PAIR_T PAIR(sub)(PAIR_T x, PAIR_T y)
{
    return PAIR(add)(x, PAIR(neg)(y));
}

/*
 * The "sloppy" addition: 11 operations. Its error is 3 u^2 of |x| + |y|, not of the sum, so when
 * the high words cancel it has no relative bound.
 */
FPMAP_INLINE PAIR_T PAIR(add_fast)(PAIR_T x, PAIR_T y)
{
    const PAIR_T high = PAIR(two_sum)(x.hi, y.hi);
    return PAIR(fast_two_sum)(high.hi, WORD(add_rn)(high.lo, WORD(add_rn)(x.lo, y.lo)));
}

FPMAP_INLINE PAIR_T PAIR(add_ieee)(PAIR_T x, PAIR_T y)
{
    return PAIR(settle)(PAIR(add)(x, y), WORD(add_rn)(x.hi, y.hi));
}

FPMAP_INLINE PAIR_T PAIR(sub_ieee)(PAIR_T x, PAIR_T y)
{
    return PAIR(add_ieee)(x, PAIR(neg)(y));
}

FPMAP_INLINE PAIR_T PAIR(add_leading)(PAIR_T x, PAIR_T y)
{
    return PAIR(make)(WORD(add_rn)(x.hi, y.hi), x.lo);
}
