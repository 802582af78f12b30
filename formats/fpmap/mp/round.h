/* Making an mpN: the special values, and rounding to nearest even. */

/* A zero, an infinity or NaN, named by its exponent. */
MP_INLINE MP_T MP(special)(int exponent, fpmap_u32 sign)
{
    const MP_T special = {{0}, exponent, sign};
    return special;
}

MP_INLINE MP_T MP(from_int)(int n)
{
    MP_T x = MP(special)(MP_EXPONENT_ZERO, n < 0);
    if (n != 0) {
        const fpmap_u32 magnitude = n < 0 ? -(fpmap_u32)n : (fpmap_u32)n;
        /* CUDA 13.0 shifts before it tests n, and a shift by 32 would leave 0's limb undefined. */
        const int zeros = limb_leading_zeros(magnitude | 1);
        x.limb[MP_LIMBS - 1] = magnitude << zeros;
        x.exponent = 32 - zeros;
    }
    return x;
}

MP_INLINE MP_T MP(neg)(MP_T x)
{
    x.sign ^= 1;
    return x;
}

/* There are no subnormals: more than half of the smallest number rounds to it, the rest to zero. */
MP_INLINE MP_T MP(out_of_range)(MP_T x, bool rounded_down)
{
    const bool power_of_two =
        x.limb[MP_LIMBS - 1] == MP_TOP_BIT && MP(limbs_or)(x.limb, MP_LIMBS - 1) == 0;
    MP_T result = MP(special)(x.exponent > 0 ? MP_EXPONENT_INFINITY : MP_EXPONENT_ZERO, x.sign);
    if (x.exponent == -MP_EXPONENT_MAX - 1 && (rounded_down || !power_of_two)) {
        result.limb[MP_LIMBS - 1] = MP_TOP_BIT;
        result.exponent = -MP_EXPONENT_MAX;
    }
    return result;
}

/*
 * Rounds a normalised significand. `guard` holds the 32 bits that follow it, and must be inexact
 * in its low bits if anything follows those.
 */
MP_INLINE MP_T MP(round)(const fpmap_u32 *limbs, fpmap_u32 guard, int exponent, fpmap_u32 sign)
{
    MP_T x;
    MP(limbs_copy)(x.limb, limbs, MP_LIMBS);
    x.exponent = exponent;
    x.sign = sign;

    const bool up = (guard | (limbs[0] & 1)) > MP_TOP_BIT;
    x.limb[0] += up;
    if (x.limb[0] < (fpmap_u32)up || !mp_exponent_is_regular(exponent)) {
        if (x.limb[0] < (fpmap_u32)up && MP(limbs_increment)(x.limb + 1, 0, MP_LIMBS - 1)) {
            x.limb[MP_LIMBS - 1] = MP_TOP_BIT;
            x.exponent++;
        }
        if (!mp_exponent_is_regular(x.exponent)) {
            x = MP(out_of_range)(x, !up && guard != 0);
        }
    }
    return x;
}
