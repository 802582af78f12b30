/* atan2, asin and acos; and sinpi and cospi, whose reduction is exact. */

/* |small / large| <= 1. Two zeros give 0, and two infinities 1. */
FPMAP_INLINE WORK_T WORK(slope)(WORK_T small, WORK_T large)
{
    if (!WORK(is_regular)(large)) {
        return WORK(from_int)(!WORK(is_finite)(small));
    }
    /* A pair's division needs its remainders to be normal. */
    const int power = WORK(exponent)(large) < 0 ? -WORK(exponent)(large) : 0;
    return WORK(abs)(WORK(div)(WORK(ldexp)(small, power), WORK(ldexp)(large, power)));
}

WORK_BINARY(atan2, y, WORK_T, x)
{
    if (WORK(is_nan)(x) || WORK(is_nan)(y)) {
        return WORK(nan)();
    }
    const bool steep = WORK(is_smaller)(x, y);
    WORK_T angle = WORK(atan)(WORK(slope)(steep ? x : y, steep ? y : x));
    if (steep) {
        angle = WORK(sub)(WORK(half)(WORK(pi)()), WORK(times_sign)(angle, x));
    } else if (WORK(is_negative)(x)) {
        angle = WORK(sub)(WORK(pi)(), angle);
    }
    return WORK(times_sign)(angle, y);
}

/* sqrt(1 - x^2), factored so that nothing cancels. */
FPMAP_INLINE WORK_T WORK(other_leg)(WORK_T x)
{
    return WORK(root_of_product)(WORK(add_int)(WORK(neg)(x), 1), WORK(add_int)(x, 1));
}

FPMAP_INLINE WORK_T WORK(asin)(WORK_T x)
{
    return WORK(atan2)(x, WORK(other_leg)(x));
}

FPMAP_INLINE WORK_T WORK(acos)(WORK_T x)
{
    return WORK(atan2)(WORK(other_leg)(x), x);
}

/* sin(pi (|x| + shift/2)). A zero is positive. */
WORK_BINARY(sine_of_half_turns, x, int, shift)
{
    if (!WORK(is_finite)(x)) {
        return WORK(nan)();
    }
    const WORK_T within_turn = WORK(modulo_two)(x);
    const int quarters = WORK(nearest_int)(WORK(ldexp)(within_turn, 1));
    const WORK_T rest = WORK(sub)(within_turn, WORK(from_f32)(0.5f * (float)quarters));
    const WORK_T sine = WORK(sine_in_quadrant)(WORK(mul)(rest, WORK(pi)()), quarters + shift);
    return WORK(is_zero)(sine) ? WORK(from_int)(0) : sine;
}

FPMAP_INLINE WORK_T WORK(sinpi)(WORK_T x)
{
    return WORK(times_sign)(WORK(sine_of_half_turns)(x, 0), x);
}

FPMAP_INLINE WORK_T WORK(cospi)(WORK_T x)
{
    return WORK(sine_of_half_turns)(x, 1);
}
