/*
 * Square root, correctly rounded, a 32-bit digit at a time as on paper. With the root so far S and
 * the remainder R, the next digit is the largest q for which q (2S 2^32 + q) fits in R and the next
 * two limbs. The remainder is exact, and a root is never a tie.
 */

/* floor(sqrt(top)) for top >= 2^62. */
MP_INLINE fpmap_u32 MP(first_root_digit)(fpmap_u64 top)
{
    const fpmap_u64 above = (fpmap_u64)f64_sqrt_rn((double)top) + 1;
    fpmap_u32 digit = above >> 32 ? ~0U : (fpmap_u32)above;
    digit -= (fpmap_u64)digit * digit > top;
    digit -= (fpmap_u64)digit * digit > top;
    return digit;
}

/* The first 64 bits of half of the number whose leading limb, 0 or 1, is at `top`. */
MP_INLINE fpmap_u64 MP(top_of_half)(const fpmap_u32 *top)
{
    return limb_join(limb_funnel_right(top[0], top[-1], 1), limb_funnel_right(top[-1], top[-2], 1));
}

/* Makes `digit` the last digit of S, where `twice` holds 2S. */
MP_INLINE void MP(set_root_digit)(fpmap_u32 *twice, fpmap_u32 digit)
{
    twice[0] = digit << 1;
    twice[1] = (twice[1] & ~1U) | digit >> 31;
}

/* Adds a digit to the root. `twice` has n limbs with the new one, and `rest` has n + 1. */
MP_INLINE void MP(take_root_digit)(fpmap_u32 *rest, fpmap_u32 *twice, fpmap_u64 inverse, int n)
{
    fpmap_u32 digit = limb_estimate_digit(MP(top_of_half)(rest + n), inverse);
    fpmap_u32 multiple[MP_LIMBS + 2];
    twice[0] = digit;
    MP(limbs_times_digit)(multiple, twice, digit, n);
    MP(limbs_sub)(rest, rest, multiple, n + 1);
    MP(set_root_digit)(twice, digit);
    while (rest[n] != 0) {
        digit--;
        MP(set_root_digit)(twice, digit);
        rest[n] += MP(limbs_add)(rest, rest, twice, 1, n);
    }
}

MP_OPERATION MP_T MP(sqrt_at)(const MP_T *x)
{
    if (x->sign || !mp_exponent_is_regular(x->exponent)) {
        const bool invalid = x->sign && x->exponent != MP_EXPONENT_ZERO;
        return MP(special)(invalid ? MP_EXPONENT_NAN : x->exponent, x->sign);
    }
    fpmap_u32 rest[2 * MP_LIMBS] = {0};
    MP(limbs_copy)(rest + MP_LIMBS, x->limb, MP_LIMBS);
    MP(limbs_shift_right)(rest + MP_LIMBS - 1, x->exponent & 1, MP_LIMBS + 1);

    fpmap_u32 twice[MP_LIMBS + 1] = {0};
    fpmap_u64 top = limb_join(rest[2 * MP_LIMBS - 1], rest[2 * MP_LIMBS - 2]);
    const fpmap_u32 first = MP(first_root_digit)(top);
    MP(set_root_digit)(twice + MP_LIMBS - 1, first);
    top -= (fpmap_u64)first * first;
    rest[2 * MP_LIMBS - 1] = (fpmap_u32)(top >> 32);
    rest[2 * MP_LIMBS - 2] = (fpmap_u32)top;

    fpmap_u64 inverse = 0;
    MP_UNROLL
    for (int known = 1; known < MP_LIMBS; known++) {
        if (known <= 2) {
            inverse = limb_divisor_inverse(MP(top_of_half)(twice + MP_LIMBS));
        }
        const int place = MP_LIMBS - known - 1;
        MP(take_root_digit)(rest + place + place, twice + place, inverse, known + 2);
    }

    fpmap_u32 *root = twice;
    MP(limbs_shift_right)(root, 1, MP_LIMBS + 1);
    const bool up = rest[MP_LIMBS] != 0 || MP(limbs_less)(root, rest);
    return MP(round)(root, up ? ~0U : 0, (x->exponent + 1) >> 1, 0);
}

FPMAP_INLINE MP_T MP(sqrt)(MP_T x)
{
    return MP(sqrt_at)(&x);
}
