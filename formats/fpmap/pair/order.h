/* Classifying and comparing pairs, and rounding them to integers, all exact; and conversions. */

FPMAP_INLINE PAIR_T PAIR(nan)(void)
{
    return PAIR(make)(WORD(nan)(), 0);
}

FPMAP_INLINE bool PAIR(is_nan)(PAIR_T x)
{
    return WORD(is_nan)(x.hi);
}

FPMAP_INLINE bool PAIR(is_finite)(PAIR_T x)
{
    return WORD(is_finite)(x.hi);
}

FPMAP_INLINE bool PAIR(is_negative)(PAIR_T x)
{
    return WORD(is_negative)(x.hi);
}

FPMAP_INLINE bool PAIR(lt)(PAIR_T x, PAIR_T y)
{
    return x.hi < y.hi || (x.hi == y.hi && x.lo < y.lo);
}

FPMAP_INLINE bool PAIR(le)(PAIR_T x, PAIR_T y)
{
    return x.hi < y.hi || (x.hi == y.hi && x.lo <= y.lo);
}

FPMAP_INLINE PAIR_T PAIR(half)(PAIR_T x)
{
    return PAIR(scale)(x, WORD(power_of_two)(-1));
}

/* The low word matters only if the high one is already whole. */
FPMAP_INLINE PAIR_T PAIR(floor)(PAIR_T x)
{
    const WORD_T high = WORD(floor)(x.hi);
    const bool whole = high == x.hi && WORD(is_normal)(high);
    return whole ? PAIR(fast_two_sum)(high, WORD(floor)(x.lo)) : PAIR(make)(high, 0);
}

FPMAP_INLINE fpmap_any_t PAIR(to_any)(const PAIR_T *x)
{
    const double hi = (double)x->hi;
    const double lo = (double)x->lo;
    if (WORD_BITS == 53 || !WORD(is_normal)(x->hi)) {
        return fpmap_any(2 * WORD_BITS, hi, WORD(is_finite)(x->hi) ? lo : 0);
    }
    const double sum = f64_add_rn(hi, lo);
    return fpmap_any(2 * WORD_BITS, sum, f64_sub_rn(lo, f64_sub_rn(sum, hi)));
}

FPMAP_INLINE PAIR_T PAIR(from_any)(fpmap_any_t x)
{
    const WORD_T hi = WORD(from_any)(x);
    if (x.bits <= 24 || x.bits == WORD_BITS || !WORD(is_normal)(hi)) {
        return PAIR(make)(hi, 0);
    }
    const WORD_T lo = (WORD_T)f64_add_rn(f64_sub_rn(x.hi, (double)hi), x.lo);
    /* Rounding the low word may have made a tie, which has to go to even. */
    return PAIR(settle)(PAIR(fast_two_sum)(hi, lo), hi, 2);
}
