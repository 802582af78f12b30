/* Classifying and comparing mpN, and rounding it to an integer. All exact. */

FPMAP_INLINE MP_T MP(nan)(void)
{
    return MP(special)(MP_EXPONENT_NAN, 0);
}

FPMAP_INLINE bool MP(is_nan)(MP_T x)
{
    return x.exponent == MP_EXPONENT_NAN;
}

FPMAP_INLINE bool MP(is_finite)(MP_T x)
{
    return x.exponent <= MP_EXPONENT_MAX;
}

FPMAP_INLINE bool MP(is_negative)(MP_T x)
{
    return x.sign != 0;
}

MP_INLINE bool MP(lt)(MP_T x, MP_T y)
{
    if (MP(is_nan)(x) || MP(is_nan)(y)) {
        return false;
    }
    if (x.sign != y.sign) {
        return x.sign && (x.exponent != MP_EXPONENT_ZERO || y.exponent != MP_EXPONENT_ZERO);
    }
    if (x.exponent != y.exponent) {
        return (x.exponent < y.exponent) != (x.sign != 0);
    }
    const bool smaller = MP(limbs_less)(x.limb, y.limb);
    const bool larger = MP(limbs_less)(y.limb, x.limb);
    return x.sign ? larger : smaller;
}

MP_INLINE bool MP(le)(MP_T x, MP_T y)
{
    return !MP(is_nan)(x) && !MP(is_nan)(y) && !MP(lt)(y, x);
}

/* For an x that is not the smallest of its sign. */
MP_INLINE MP_T MP(half)(MP_T x)
{
    x.exponent -= mp_exponent_is_regular(x.exponent);
    return x;
}

MP_INLINE MP_T MP(floor)(MP_T x)
{
    if (x.exponent == MP_EXPONENT_ZERO || x.exponent >= MP_BITS) {
        return x;
    }
    if (x.exponent <= 0) {
        return MP(from_int)(-(int)x.sign);
    }
    /* A negative number goes away from zero, which adding all the fraction's bits first does. */
    fpmap_u32 fraction[MP_LIMBS];
    fpmap_u32 away[MP_LIMBS];
    MP_UNROLL
    for (int i = 0; i < MP_LIMBS; i++) {
        const int bits = MP_BITS - x.exponent - 32 * i;
        fraction[i] = bits >= 32 ? ~0U : (bits <= 0 ? 0 : (1U << bits) - 1);
        away[i] = fraction[i] & -x.sign;
    }
    const fpmap_u32 carry = MP(limbs_add)(x.limb, x.limb, away, 0, MP_LIMBS);
    MP_UNROLL
    for (int i = 0; i < MP_LIMBS; i++) {
        x.limb[i] &= ~fraction[i];
    }
    x.limb[MP_LIMBS - 1] |= MP_TOP_BIT;
    x.exponent += (int)carry;
    return x;
}
