/*
 * Arc tangent of a pair, within 24 u^2.
 *
 * For a/b <= 1 and f the multiple of 1/64 nearest it,
 *
 *     atan(a/b) = atan f + atan((a - f b) / (b + f a)).
 *
 * Above 1, a and b change places, and the angle is taken from pi/2.
 */

FPMAP_INLINE PAIR_T PAIR(atan)(PAIR_T x)
{
    if (PAIR(is_nan)(x) || WORD(exponent)(x.hi) < -WORD_BITS) {
        return x;
    }
    const WORD_T sign = PAIR(is_negative)(x) ? -1 : 1;
    const int far = 2 * WORD_BITS + 4; /* beyond this the angle rounds to pi/2 */
    const PAIR_T size =
        WORD(exponent)(x.hi) < far ? PAIR(scale)(x, sign) : PAIR(make)(WORD(power_of_two)(far), 0);
    const bool steep = size.hi > 1;
    const PAIR_T a = steep ? PAIR(make)(1, 0) : size;
    const PAIR_T b = steep ? size : PAIR(make)(1, 0);

    const int index = (int)WORD(fma_rn)(64 * a.hi, WORD(reciprocal)(b.hi), (WORD_T)0.5);
    const PAIR_T f = PAIR(make)((WORD_T)index * (WORD_T)(1.0 / 64), 0);
    const PAIR_T t = PAIR(div_ordinary)(PAIR(sub_finite)(a, PAIR(mul_finite)(f, b)),
                                        PAIR(add_finite)(b, PAIR(mul_finite)(f, a)));
    const PAIR_T angle = PAIR(add_finite)(PAIR(atan_fraction)()[index], PAIR(arc_series)(t, -1));

    const PAIR_T right = PAIR(make)(PAIR_CONSTANT(HALF_PI_1), PAIR_CONSTANT(HALF_PI_2));
    return PAIR(scale)(steep ? PAIR(sub_finite)(right, angle) : angle, sign);
}
