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

/* 1 / sqrt(x), within 12 u^2: a word's estimate r, and with e = 1 - x r^2, r (1 + e/2 + 3e^2/8). */
FPMAP_INLINE PAIR_T PAIR(rsqrt)(PAIR_T x)
{
    const WORD_T root = WORD(sqrt_rn)(x.hi);
    if (!WORD(is_normal)(root)) {
        return PAIR(make)(WORD(div_rn)(1, root), 0);
    }
    const WORD_T r = WORD(reciprocal)(root);
    const PAIR_T near_root = PAIR(times_word)(x, r);
    const WORD_T e = WORD(fma_rn)(-near_root.lo, r, WORD(fma_rn)(-near_root.hi, r, 1));
    const WORD_T twice_step = WORD(fma_rn)((WORD_T)0.75 * e, e, e);
    return PAIR(fast_two_sum)(r, WORD(mul_rn)((WORD_T)0.5 * r, twice_step));
}
