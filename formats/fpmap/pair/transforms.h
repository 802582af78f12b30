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

/*
 * a + b exactly, with the larger put first: a comparison, two selects and 3 operations. Unlike
 * two_sum, whose steps can overflow if a is the largest word, it overflows only if the sum does.
 */
FPMAP_INLINE PAIR_T PAIR(sorted_two_sum)(WORD_T a, WORD_T b)
{
    const bool in_order = WORD(abs)(a) >= WORD(abs)(b);
    const WORD_T larger = in_order ? a : b;
    const WORD_T smaller = in_order ? b : a;
    const WORD_T sum = WORD(add_rn)(a, b);
    return PAIR(make)(sum, WORD(sub_rn)(smaller, WORD(sub_rn)(sum, larger)));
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
 * Whether a result of fast_two_sum is finite and not zero. One comparison tells: a zero has two
 * zero words, and an infinity leaves an infinity or NaN in the low word.
 */
FPMAP_INLINE bool PAIR(is_ordinary)(PAIR_T result)
{
    return WORD(abs)(result.hi) > WORD(abs)(result.lo);
}

/*
 * Gives a result of fast_two_sum the special values of IEEE 754. One that is not ordinary becomes
 * `high` times `factor`, where `high` is the same operation on the high words alone, which has the
 * zeros, infinities and NaNs right. If only the low words tipped the result over the edge, `high`
 * is next to the largest word, and the factor takes it on to infinity.
 *
 * With the product inside the condition, NVIDIA's compiler predicates it and saves the selects.
 */
FPMAP_INLINE PAIR_T PAIR(settle)(PAIR_T result, WORD_T high, WORD_T factor)
{
    const bool ordinary = PAIR(is_ordinary)(result);
    return PAIR(make)(ordinary ? result.hi : WORD(mul_rn)(high, factor), ordinary ? result.lo : 0);
}
