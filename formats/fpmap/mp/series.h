/* The wide type, which has 64 guard bits, and the power series that the functions share. */

enum {
    MP(wide_bits) = MP_BITS + 64
};

MP_INLINE WIDE_T MP(widen)(MP_T x)
{
    return WIDE(from_limbs)(x.limb, MP_LIMBS, x.exponent, x.sign);
}

MP_INLINE MP_T MP(narrow)(WIDE_T x)
{
    return MP(from_limbs)(x.limb, MP_LIMBS + 2, x.exponent, x.sign);
}

/* For a regular x well inside the range. */
FPMAP_INLINE WIDE_T WIDE(scale)(WIDE_T x, int power)
{
    x.exponent += power;
    return x;
}

/* x / n for a regular x and n below 2^31, to within an ulp. It costs as little as an addition. */
MP_INLINE WIDE_T WIDE(div_small)(WIDE_T x, fpmap_u32 n)
{
    fpmap_u32 quotient[MP_LIMBS + 3] = {0};
    WIDE(limbs_copy)(quotient + 1, x.limb, MP_LIMBS + 2);
    WIDE(limbs_over_digit)(quotient, n, MP_LIMBS + 3);
    const int zeros = limb_leading_zeros(quotient[MP_LIMBS + 2]);
    WIDE(limbs_shift_left)(quotient, zeros, MP_LIMBS + 3);
    WIDE(limbs_copy)(x.limb, quotient + 1, MP_LIMBS + 2);
    return WIDE(scale)(x, -zeros);
}

/* For a tiny t: atanh(t), or if `alternate`, atan(t). Each term gains twice t's leading zeros. */
MP_INLINE WIDE_T WIDE(arc_series)(WIDE_T t, bool alternate)
{
    if (t.exponent < -MP(wide_bits)) {
        return t;
    }
    WIDE_T square = WIDE(mul)(t, t);
    square.sign = alternate;
    WIDE_T power = t;
    WIDE_T sum = t;
    FPMAP_ROLLED
    for (fpmap_u32 n = 3; power.exponent + square.exponent > t.exponent - MP(wide_bits); n += 2) {
        power = WIDE(mul)(power, square);
        sum = WIDE(add)(sum, WIDE(div_small)(power, n));
    }
    return sum;
}
