/* The exact building blocks of pair arithmetic. */

FPMAP_INLINE PAIR_T PAIR(make)(WORD_T hi, WORD_T lo)
{
    const PAIR_T pair = {hi, lo};
    return pair;
}

/* a + b exactly (Knuth): 6 operations. The mirror image made ff's add 4% slower on an H100. */
FPMAP_INLINE PAIR_T PAIR(two_sum)(WORD_T a, WORD_T b)
{
    const WORD_T sum = WORD(add_rn)(b, a);
    const WORD_T a_part = WORD(sub_rn)(sum, b);
    const WORD_T b_part = WORD(sub_rn)(sum, a_part);
    return PAIR(make)(sum, WORD(add_rn)(WORD(sub_rn)(b, b_part), WORD(sub_rn)(a, a_part)));
}

/* a + b exactly, if a is zero or b's exponent is no larger than a's (Dekker): 3 operations. */
FPMAP_INLINE PAIR_T PAIR(fast_two_sum)(WORD_T a, WORD_T b)
{
    const WORD_T sum = WORD(add_rn)(a, b);
    return PAIR(make)(sum, WORD(sub_rn)(b, WORD(sub_rn)(sum, a)));
}

/* a * b exactly: 2 operations. */
FPMAP_INLINE PAIR_T PAIR(two_product)(WORD_T a, WORD_T b)
{
    const WORD_T product = WORD(mul_rn)(a, b);
    return PAIR(make)(product, WORD(fma_rn)(a, b, -product));
}

FPMAP_INLINE PAIR_T PAIR(from_int)(int n)
{
    const int low = n & 0xff;
    return PAIR(two_sum)((WORD_T)(n - low), (WORD_T)low);
}

FPMAP_INLINE PAIR_T PAIR(neg)(PAIR_T x)
{
    return PAIR(make)(-x.hi, -x.lo);
}

/* x times a power of two. */
FPMAP_INLINE PAIR_T PAIR(scale)(PAIR_T x, WORD_T power)
{
    return PAIR(make)(WORD(mul_rn)(x.hi, power), WORD(mul_rn)(x.lo, power));
}

/*
 * Gives a result the special values of IEEE 754. `plain` is the same operation on the high words
 * alone, which has them right. If only the low words tipped the result over the edge, `plain` is
 * next to the largest word, and doubling it gives the infinity.
 */
FPMAP_INLINE PAIR_T PAIR(settle)(PAIR_T result, WORD_T plain)
{
    const bool ordinary = WORD(is_finite)(result.hi) && (result.hi != 0 || plain != 0);
    const WORD_T special = WORD(add_rn)(plain, plain);
    return PAIR(make)(ordinary ? result.hi : special, ordinary ? result.lo : 0);
}
