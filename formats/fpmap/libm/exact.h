/* Rounding to integers, and remainders. Nothing here is rounded but a pair's remainder. */

/* |x| less the even number at or below it. */
FPMAP_INLINE WORK_T WORK(modulo_two)(WORK_T x)
{
    const WORK_T size = WORK(abs)(x);
    return WORK(sub)(size, WORK(ldexp)(WORK(trunc)(WORK(half)(size)), 1));
}

WORK_BINARY(nearest, x, bool, ties_to_even)
{
    if (!WORK(is_regular)(x)) {
        return x;
    }
    const WORK_T below = WORK(trunc)(WORK(abs)(x));
    const WORK_T fraction = WORK(sub)(WORK(abs)(x), below);
    const WORK_T half = WORK(from_f32)(0.5f);
    bool up = !WORK(is_smaller)(fraction, half);
    if (ties_to_even && WORK(same_size)(fraction, half)) {
        up = !WORK(is_zero)(WORK(modulo_two)(below));
    }
    return WORK(times_sign)(up ? WORK(add_int)(below, 1) : below, x);
}

FPMAP_INLINE WORK_T WORK(round_away)(WORK_T x)
{
    return WORK(nearest)(x, false);
}

FPMAP_INLINE WORK_T WORK(rint)(WORK_T x)
{
    return WORK(nearest)(x, true);
}

FPMAP_INLINE WORK_T WORK(modulo)(WORK_T x, WORK_T y, bool nearest)
{
    if (!WORK(is_finite)(x) || WORK(is_nan)(y) || WORK(is_zero)(y)) {
        return WORK(nan)();
    }
    if (WORK(exponent)(x) + 2 < WORK(exponent)(y)) {
        return x;
    }
    const WORK_T dividend = WORK(abs)(x);
    const WORK_T divisor = WORK(abs)(y);
    return WORK(times_sign)(WORK(modulo_at)(&dividend, &divisor, nearest), x);
}

FPMAP_INLINE WORK_T WORK(fmod)(WORK_T x, WORK_T y)
{
    return WORK(modulo)(x, y, false);
}

FPMAP_INLINE WORK_T WORK(remainder_nearest)(WORK_T x, WORK_T y)
{
    return WORK(modulo)(x, y, true);
}
