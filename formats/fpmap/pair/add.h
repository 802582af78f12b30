/*
 * Addition of pairs: 20 operations, within 2 u^2 whatever cancels.
 *
 * This is Zhang and Aiken's network. It has the gates of the usual "accurate" addition in another
 * order, which shortens the dependent path and lowers the bound from 3 u^2.
 */

/* The network after its first gates, which give the exact sums of the high and of the low words. */
FPMAP_INLINE PAIR_T PAIR(join_sums)(PAIR_T high, PAIR_T low)
{
    const PAIR_T sum = PAIR(fast_two_sum)(high.hi, low.hi);
    const WORD_T errors = WORD(add_rn)(high.lo, low.lo);
    return PAIR(fast_two_sum)(sum.hi, WORD(add_rn)(errors, sum.lo));
}

FPMAP_INLINE PAIR_T PAIR(add_finite)(PAIR_T x, PAIR_T y)
{
    const PAIR_T high = PAIR(two_sum)(x.hi, y.hi);
    return PAIR(join_sums)(high, PAIR(two_sum)(x.lo, y.lo));
}

FPMAP_INLINE PAIR_T PAIR(sub_finite)(PAIR_T x, PAIR_T y)
{
    return PAIR(add_finite)(x, PAIR(neg)(y));
}

/*
 * `size` is a step of the network, so it costs nothing. It is huge if the result overflowed, and
 * zero if the low words cancelled what the high words left.
 */
FPMAP_INLINE PAIR_T PAIR(add_ieee)(PAIR_T x, PAIR_T y)
{
    const PAIR_T high = PAIR(sorted_two_sum)(x.hi, y.hi);
    const PAIR_T low = PAIR(two_sum)(x.lo, y.lo);
    const WORD_T size = WORD(abs)(WORD(add_rn)(high.hi, low.hi));
    return PAIR(settle)(PAIR(join_sums)(high, low), high.hi, size);
}

FPMAP_INLINE PAIR_T PAIR(sub_ieee)(PAIR_T x, PAIR_T y)
{
    return PAIR(add_ieee)(x, PAIR(neg)(y));
}

/*
 * The "sloppy" addition: 11 operations. Its error is 3 u^2 of |x| + |y|, not of the sum, so when
 * the high words cancel it has no relative bound. Like add_finite, it has no special values.
 */
FPMAP_INLINE PAIR_T PAIR(add_fast)(PAIR_T x, PAIR_T y)
{
    const PAIR_T high = PAIR(two_sum)(x.hi, y.hi);
    return PAIR(fast_two_sum)(high.hi, WORD(add_rn)(high.lo, WORD(add_rn)(x.lo, y.lo)));
}

FPMAP_INLINE PAIR_T PAIR(add_leading)(PAIR_T x, PAIR_T y)
{
    return PAIR(make)(WORD(add_rn)(x.hi, y.hi), x.lo);
}
