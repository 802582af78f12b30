/*
 * Exponential of a pair, within 4 u^2.
 *
 * With x = k ln2/64 + r, exp(x) = 2^(k/64) (1 + expm1(r)) and |r| <= ln2/128. The power comes from
 * a table and expm1 from its Taylor series, in which only the leading terms need two words.
 */

FPMAP_INLINE PAIR_T PAIR(expm1_reduced)(PAIR_T r)
{
    const PAIR_T *coefficients = PAIR(inverse_factorial)();
    PAIR_T series = PAIR(make)(coefficients[PAIR_CONSTANT(EXP_TERMS)].hi, 0);
    FPMAP_UNROLL
    for (int n = PAIR_CONSTANT(EXP_TERMS) - 1; n > PAIR_CONSTANT(EXP_WIDE_TERMS); n--) {
        series.hi = WORD(fma_rn)(series.hi, r.hi, coefficients[n].hi);
    }
    FPMAP_UNROLL
    for (int n = PAIR_CONSTANT(EXP_WIDE_TERMS); n > 0; n--) {
        series = PAIR(add_smaller)(coefficients[n], PAIR(times_word)(series, r.hi));
    }
    series = PAIR(times_word)(series, r.hi);
    /* r.lo enters through the derivative, 1 + expm1(r.hi). */
    return PAIR(make)(series.hi, WORD(add_rn)(series.lo, WORD(fma_rn)(r.lo, series.hi, r.lo)));
}

FPMAP_INLINE PAIR_T PAIR(exp)(PAIR_T x)
{
    const PAIR(whole_t) steps = PAIR(nearest_whole)(x.hi, 1 / PAIR_CONSTANT(EXP_STEP_1));
    const PAIR_T r = PAIR(reduce)(x, steps.word, PAIR_CONSTANT(EXP_STEP_1),
                                  PAIR_CONSTANT(EXP_STEP_2), PAIR_CONSTANT(EXP_STEP_3));
    const int k = steps.value;
    const PAIR_T power = PAIR(exp2_fraction)()[k & 63];
    PAIR_T result = PAIR(add_smaller)(power, PAIR(times)(PAIR(expm1_reduced)(r), power));
    result = PAIR(fast_two_sum)(result.hi, result.lo);

    /* Two factors, since one cannot reach the subnormal range or overflow. */
    result = PAIR(scale)(result, WORD(power_of_two)(k >> 7));
    result = PAIR(scale)(result, WORD(power_of_two)((k >> 6) - (k >> 7)));

    const WORD_T limit = (WORD_T)(WORD_MAX_EXPONENT + WORD_BITS);
    const bool in_range = WORD(is_finite)(x.hi) && x.hi > -limit && x.hi < limit;
    const WORD_T beyond = PAIR(is_negative)(x) && !PAIR(is_nan)(x)
                              ? 0
                              : WORD(mul_rn)(x.hi, WORD(power_of_two)(WORD_MAX_EXPONENT));
    const WORD_T hi = in_range ? result.hi : beyond;
    return PAIR(make)(hi, WORD(is_normal)(hi) ? result.lo : 0);
}
