/*
 * Square root of a pair, within 7 u^2: the root of the high word, and one Newton step from its
 * exact remainder.
 */

FPMAP_INLINE PAIR_T PAIR(sqrt)(PAIR_T x)
{
    const WORD_T root = WORD(sqrt_rn)(x.hi);
    const WORD_T remainder = WORD(add_rn)(WORD(fma_rn)(-root, root, x.hi), x.lo);
    const WORD_T step = WORD(mul_rn)(remainder, WORD(reciprocal)(WORD(add_rn)(root, root)));
    const PAIR_T result = PAIR(fast_two_sum)(root, step);
    const bool ordinary = WORD(is_normal)(root);
    return PAIR(make)(ordinary ? result.hi : root, ordinary ? result.lo : 0);
}
