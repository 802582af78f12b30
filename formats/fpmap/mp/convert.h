/* Conversions between mpN and other widths and formats, each rounded once. */

/* From the parts of a number of any width. */
MP_INLINE MP_T MP(from_limbs)(const fpmap_u32 *limb, int n, int exponent, fpmap_u32 sign)
{
    if (!mp_exponent_is_regular(exponent)) {
        return MP(special)(exponent, sign);
    }
    fpmap_u32 top[MP_LIMBS + 1];
    MP_UNROLL
    for (int i = 0; i <= MP_LIMBS; i++) {
        const int source = i + n - MP_LIMBS - 1;
        top[i] = source >= 0 ? limb[source] : 0;
    }
    top[0] |= MP(limbs_or)(limb, n - MP_LIMBS - 1) != 0;
    return MP(round)(top + 1, top[0], exponent, sign);
}

MP_INLINE MP_T MP(from_f64)(double x)
{
    const fpmap_u64 hidden = 1ULL << 52;
    const fpmap_u64 significand = (f64_to_bits(x) & (hidden - 1)) | (f64_is_normal(x) ? hidden : 0);
    if (!f64_is_finite(x)) {
        return MP(special)(f64_is_nan(x) ? MP_EXPONENT_NAN : MP_EXPONENT_INFINITY,
                           f64_is_negative(x));
    }
    MP_T result = MP(special)(MP_EXPONENT_ZERO, f64_is_negative(x));
    if (significand != 0) {
        const fpmap_u32 high = (fpmap_u32)(significand >> 32);
        const int zeros = high != 0 ? limb_leading_zeros(high)
                                    : 32 + limb_leading_zeros((fpmap_u32)significand | 1);
        result.limb[MP_LIMBS - 1] = (fpmap_u32)(significand << zeros >> 32);
        result.limb[MP_LIMBS - 2] = (fpmap_u32)(significand << zeros);
        result.exponent = (f64_is_normal(x) ? f64_exponent(x) : -1022) + 12 - zeros;
    }
    return result;
}

MP_INLINE double MP(to_f64)(MP_T x)
{
    const fpmap_u64 sign = (fpmap_u64)x.sign << 63;
    if (x.exponent > 1024 || x.exponent < -1074) {
        return x.exponent == MP_EXPONENT_NAN
                   ? f64_nan()
                   : f64_from_bits(sign | (x.exponent > 0 ? 0x7ffULL << 52 : 0));
    }
    const fpmap_u64 sticky = MP(limbs_or)(x.limb, MP_LIMBS - 2) != 0;
    const fpmap_u64 top = limb_join(x.limb[MP_LIMBS - 1], x.limb[MP_LIMBS - 2]) | sticky;
    const int binade = x.exponent + 1021;
    const int dropped = 11 + (binade < 0 ? -binade : 0);
    const fpmap_u64 kept = top >> (dropped - 1) >> 1;
    const bool up = (top << (64 - dropped) | (kept & 1)) > 1ULL << 63;
    /* The hidden bit, and a carry from rounding, both add to the exponent field. */
    return f64_from_bits(sign | (((fpmap_u64)(binade < 0 ? 0 : binade) << 52) + kept + up));
}

FPMAP_INLINE fpmap_any_t MP(to_any)(const MP_T *x)
{
    const double hi = MP(to_f64)(*x);
    const double lo = f64_is_normal(hi) ? MP(to_f64)(MP(sub)(*x, MP(from_f64)(hi))) : 0;
    const fpmap_any_t any = {32 * MP_LIMBS, hi, lo, x->limb, x->exponent, x->sign};
    return any;
}

FPMAP_INLINE MP_T MP(from_any)(fpmap_any_t x)
{
    if (x.limb) {
        return MP(from_limbs)(x.limb, x.bits / 32, x.exponent, x.sign);
    }
    const MP_T high = MP(from_f64)(x.hi);
    return x.lo > 0 || x.lo < 0 ? MP(add)(high, MP(from_f64)(x.lo)) : high;
}
