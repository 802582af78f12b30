/*
 * Logarithm, powers and the reciprocal root, each within 0.51 ulp.
 *
 * With x = 2^e m and a double's estimate g of log m, log x = e ln2 + g + 2 atanh((a - 1) / (a +
 * 1)), where a = m exp(-g) is 1 to some 50 bits. Very near m = 1 the estimate is 0, so nothing
 * cancels.
 */

MP_INLINE WIDE_T WIDE(ln2)(void)
{
    WIDE_T ln2 = WIDE(special)(0, 0);
    MP_UNROLL
    for (int i = 0; i < MP_LIMBS + 2; i++) {
        ln2.limb[i] = mp_ln2()[MP_LIMBS + 1 - i];
    }
    return ln2;
}

MP_INLINE WIDE_T WIDE(log)(WIDE_T x)
{
    if (x.exponent == MP_EXPONENT_ZERO) {
        return WIDE(special)(MP_EXPONENT_INFINITY, 1);
    }
    if (x.sign || !mp_exponent_is_regular(x.exponent)) {
        return WIDE(special)(x.sign ? MP_EXPONENT_NAN : x.exponent, 0);
    }
    const int e = x.exponent - (x.limb[MP_LIMBS + 1] < 0xb504f334U); /* m from sqrt(1/2) up */
    WIDE_T a = WIDE(scale)(x, -e);
    WIDE_T known = WIDE(mul)(WIDE(from_int)(e), WIDE(ln2)());
    const double estimate = f64_log(WIDE(to_f64)(a));
    if (f64_abs(estimate) > 0x1p-16) {
        a = WIDE(mul)(a, WIDE(exp)(WIDE(from_f64)(-estimate)));
        known = WIDE(add)(known, WIDE(from_f64)(estimate));
    }
    const WIDE_T one = WIDE(from_int)(1);
    const WIDE_T half = WIDE(arc_series)(WIDE(div)(WIDE(sub)(a, one), WIDE(add)(a, one)), false);
    return WIDE(add)(known, WIDE(add)(half, half));
}

MP_INLINE MP_T MP(log)(MP_T x)
{
    return MP(narrow)(WIDE(log)(MP(widen)(x)));
}

/* A finite power has |y ln x| below 2^30, which the guard bits cover. */
MP_INLINE MP_T MP(pow_of_magnitude)(MP_T x, MP_T y)
{
    return MP(narrow)(WIDE(exp)(WIDE(mul)(MP(widen)(y), WIDE(log)(MP(widen)(x)))));
}

MP_INLINE MP_T MP(rsqrt)(MP_T x)
{
    return MP(narrow)(WIDE(div)(WIDE(from_int)(1), WIDE(sqrt)(MP(widen)(x))));
}
