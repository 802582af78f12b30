/*
 * Division, correctly rounded: long division with 32-bit digits, each estimated from one
 * floating-point reciprocal. The remainder is exact, and a quotient is never a tie.
 */

MP_INLINE int MP(special_quotient)(int x_exponent, int y_exponent)
{
    if (y_exponent == MP_EXPONENT_ZERO) {
        return MP(special_product)(x_exponent, MP_EXPONENT_INFINITY);
    }
    return MP(special_product)(x_exponent,
                               y_exponent == MP_EXPONENT_INFINITY ? MP_EXPONENT_ZERO : y_exponent);
}

/* Takes the largest multiple of the divisor from the N + 1 limbs of `rest`, and returns it. */
MP_INLINE fpmap_u32 MP(take_digit)(fpmap_u32 *rest, const fpmap_u32 *divisor, fpmap_u64 inverse)
{
    fpmap_u32 digit = limb_estimate_digit(limb_join(rest[MP_LIMBS], rest[MP_LIMBS - 1]), inverse);
    fpmap_u32 multiple[MP_LIMBS + 1];
    MP(limbs_times_digit)(multiple, divisor, digit, MP_LIMBS);
    MP(limbs_sub)(rest, rest, multiple, MP_LIMBS + 1);
    if (rest[MP_LIMBS] != 0) {
        MP(limbs_add)(rest, rest, divisor, 0, MP_LIMBS);
        digit--;
    }
    return digit;
}

MP_OPERATION MP_T MP(div_at)(const MP_T *x, const MP_T *y)
{
    const fpmap_u32 sign = x->sign ^ y->sign;
    if (!mp_exponent_is_regular(x->exponent) || !mp_exponent_is_regular(y->exponent)) {
        return MP(special)(MP(special_quotient)(x->exponent, y->exponent), sign);
    }
    /* Halving a numerator that is not below the divisor makes the first digit normalised. */
    const int halve = !MP(limbs_less)(x->limb, y->limb);
    fpmap_u32 rest[MP_LIMBS + 1] = {0};
    MP(limbs_copy)(rest + 1, x->limb, MP_LIMBS);
    MP(limbs_shift_right)(rest, halve, MP_LIMBS + 1);

    const fpmap_u64 inverse =
        limb_divisor_inverse(limb_join(y->limb[MP_LIMBS - 1], y->limb[MP_LIMBS - 2]));
    fpmap_u32 quotient[MP_LIMBS] = {0};
#if MP_LIMBS <= 10 || !MP_UNROLLED
    MP_UNROLL
#else
    /* Enough that the remainder need not be moved for every digit; whole, it would not fit the
     * cache. */
    _Pragma("unroll 4")
#endif
    for (int i = 0; i < MP_LIMBS; i++) {
        MP(limbs_raise)(quotient, true, 1, MP_LIMBS);
        quotient[0] = MP(take_digit)(rest, y->limb, inverse);
        MP(limbs_raise)(rest, true, 1, MP_LIMBS + 1);
    }

    fpmap_u32 half[MP_LIMBS];
    MP(limbs_copy)(half, y->limb, MP_LIMBS);
    MP(limbs_shift_right)(half, 1, MP_LIMBS);
    const fpmap_u32 guard = MP(limbs_less)(half, rest + 1) ? ~0U : 0;
    return MP(round)(quotient, guard, x->exponent - y->exponent + halve, sign);
}

FPMAP_INLINE MP_T MP(div)(MP_T x, MP_T y)
{
    return MP(div_at)(&x, &y);
}
