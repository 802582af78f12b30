/*
 * Logarithm of a pair, within 16 u^2, and powers.
 *
 * With x = 2^e m and f the multiple of 1/64 nearest m,
 *
 *     log x = e ln2 + log f + 2 atanh((m - f) / (m + f)).
 *
 * m lies round 1 and m - f is exact, so nothing is lost near x = 1.
 */

FPMAP_INLINE PAIR_T PAIR(log)(PAIR_T x)
{
    if (!WORD(is_finite)(x.hi) || WORD(le)(x.hi, 0)) {
        return PAIR(make)(WORD(log)(x.hi), 0);
    }
    /* The first of two factors also makes a subnormal x normal. */
    const int first = WORD(exponent)(x.hi) / 2;
    PAIR_T m = PAIR(scale)(x, WORD(power_of_two)(-first));
    const int second =
        WORD(exponent)(WORD(mul_rn)(m.hi, (WORD_T)(64.0 / PAIR_CONSTANT(FIRST_LOG_STEP))));
    m = PAIR(scale)(m, WORD(power_of_two)(-second));

    const int index = (int)WORD(fma_rn)(m.hi, 64, (WORD_T)0.5);
    const WORD_T f = (WORD_T)index * (WORD_T)(1.0 / 64);
    const PAIR_T difference = PAIR(fast_two_sum)(WORD(sub_rn)(m.hi, f), m.lo);
    const PAIR_T t = PAIR(div_ordinary)(difference, PAIR(add_finite)(m, PAIR(make)(f, 0)));
    const PAIR_T near = PAIR(scale)(PAIR(arc_series)(t, 1), 2);

    const PAIR_T ln2 = PAIR(make)(64 * PAIR_CONSTANT(EXP_STEP_1), 64 * PAIR_CONSTANT(EXP_STEP_2));
    const PAIR_T far = PAIR(mul_finite)(ln2, PAIR(make)((WORD_T)(first + second), 0));
    return PAIR(add_finite)(
        far, PAIR(add_finite)(PAIR(log_fraction)()[index - PAIR_CONSTANT(FIRST_LOG_STEP)], near));
}

/* An error in y ln x is the same error, relative, in the power: (4 + 21 |y ln x|) u^2 in all. */
FPMAP_INLINE PAIR_T PAIR(pow_of_magnitude)(PAIR_T x, PAIR_T y)
{
    return PAIR(exp)(PAIR(mul_ieee)(y, PAIR(log)(x)));
}
