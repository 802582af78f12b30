/*
 * Exponential of a pair, within 4 u^2.
 *
 * With x = k ln2/64 + r, exp(x) = 2^(k/64) (1 + expm1(r)) and |r| <= ln2/128. The power comes from
 * a table and expm1 from its Taylor series, in which only the leading terms need two words.
 */

/* x - k ln2/64, with the constant in three words, so that a large k costs no accuracy. */
FPMAP_INLINE PAIR_T PAIR(exp_reduce)(PAIR_T x, WORD_T k)
{
    const WORD_T high = WORD(fma_rn)(-k, PAIR_CONSTANT(EXP_STEP_1), x.hi); /* exact */
    const PAIR_T middle = PAIR(two_product)(-k, PAIR_CONSTANT(EXP_STEP_2));
    const PAIR_T low = PAIR(two_sum)(x.lo, middle.hi);
    const PAIR_T sum = PAIR(two_sum)(high, low.hi);
    const WORD_T rest = WORD(fma_rn)(-k, PAIR_CONSTANT(EXP_STEP_3), middle.lo);
    return PAIR(make)(sum.hi, WORD(add_rn)(sum.lo, WORD(add_rn)(low.lo, rest)));
}

/* big + product, where the product is much the smaller. The result is not normalised. */
FPMAP_INLINE PAIR_T PAIR(add_smaller)(PAIR_T big, PAIR_T product)
{
    const PAIR_T sum = PAIR(fast_two_sum)(big.hi, product.hi);
    return PAIR(make)(sum.hi, WORD(add_rn)(sum.lo, WORD(add_rn)(big.lo, product.lo)));
}

/* x * word. The result is not normalised. */
FPMAP_INLINE PAIR_T PAIR(times_word)(PAIR_T x, WORD_T word)
{
    const PAIR_T product = PAIR(two_product)(x.hi, word);
    return PAIR(make)(product.hi, WORD(fma_rn)(x.lo, word, product.lo));
}

FPMAP_INLINE PAIR_T PAIR(expm1_reduced)(PAIR_T r)
{
    PAIR_T series = PAIR(make)(PAIR(inverse_factorial)(PAIR_CONSTANT(EXP_TERMS)).hi, 0);
    FPMAP_UNROLL
    for (int n = PAIR_CONSTANT(EXP_TERMS) - 1; n > PAIR_CONSTANT(EXP_WIDE_TERMS); n--) {
        series.hi = WORD(fma_rn)(series.hi, r.hi, PAIR(inverse_factorial)(n).hi);
    }
    FPMAP_UNROLL
    for (int n = PAIR_CONSTANT(EXP_WIDE_TERMS); n > 0; n--) {
        series = PAIR(add_smaller)(PAIR(inverse_factorial)(n), PAIR(times_word)(series, r.hi));
    }
    series = PAIR(times_word)(series, r.hi);
    /* r.lo enters through the derivative, 1 + expm1(r.hi). */
    return PAIR(make)(series.hi, WORD(add_rn)(series.lo, WORD(fma_rn)(r.lo, series.hi, r.lo)));
}

FPMAP_INLINE PAIR_T PAIR(exp)(PAIR_T x)
{
    /* Adding 1.5 * 2^(bits - 1) rounds to an integer, and leaves it in the low bits. */
    const WORD_T shifter = 3 * WORD(power_of_two)(WORD_BITS - 2);
    const WORD_T shifted = WORD(fma_rn)(x.hi, PAIR_CONSTANT(EXP_INVERSE_STEP), shifter);
    const int k = (int)(WORD(to_bits)(shifted) - WORD(to_bits)(shifter));
    const PAIR_T growth = PAIR(expm1_reduced)(PAIR(exp_reduce)(x, WORD(sub_rn)(shifted, shifter)));

    const PAIR_T power = PAIR(exp2_fraction)(k & 63);
    PAIR_T product = PAIR(times_word)(growth, power.hi);
    product.lo = WORD(fma_rn)(power.lo, growth.hi, product.lo);
    PAIR_T result = PAIR(add_smaller)(power, product);
    result = PAIR(fast_two_sum)(result.hi, result.lo);

    /* Two factors, since one cannot reach the subnormal range or overflow. */
    result = PAIR(scale)(result, WORD(power_of_two)(k >> 7));
    result = PAIR(scale)(result, WORD(power_of_two)((k >> 6) - (k >> 7)));

    const WORD_T limit = (WORD_T)(WORD_MAX_EXPONENT + WORD_BITS);
    const bool in_range = WORD(is_finite)(x.hi) && x.hi > -limit && x.hi < limit;
    const WORD_T beyond = x.hi < 0 ? 0 : WORD(mul_rn)(x.hi, WORD(power_of_two)(WORD_MAX_EXPONENT));
    const WORD_T hi = in_range ? result.hi : beyond;
    return PAIR(make)(hi, WORD(is_normal)(hi) ? result.lo : 0);
}
