/*
 * Exponential, within 0.51 ulp, in fixed point: one limb before the point, and guard limbs after
 * the significand's.
 *
 * With x = k ln2 + r, exp(x) = 2^k exp(r / 2^s)^(2^s). The Taylor series is then short, and the s
 * squarings cost s of the guard bits.
 */
#define MP_POINT (MP_LIMBS + (MP_LIMBS <= 16 ? 1 : 2))
#define MP_FIXED (MP_POINT + 1)
#define MP_SQUARINGS (MP_LIMBS <= 4 ? 8 : (MP_LIMBS <= 16 ? 12 : 28))

/* a = a * b, rounded down. */
MP_INLINE void MP(fixed_mul)(fpmap_u32 *a, const fpmap_u32 *b)
{
    fpmap_u32 product[MP_FIXED + 2];
    MP(limbs_multiply)(product, a, b, MP_POINT - 1, MP_FIXED);
    MP(limbs_copy)(a, product + 1, MP_FIXED);
}

/* For |x| < 2^30: returns k, and leaves x - k ln2 in r, from 0 to a little over ln2. */
MP_INLINE int MP(exp_reduce)(fpmap_u32 *r, const MP_T *x)
{
    MP_UNROLL
    for (int i = 0; i < MP_FIXED; i++) {
        r[i] = i < MP_FIXED - MP_LIMBS ? 0 : x->limb[i - (MP_FIXED - MP_LIMBS)];
    }
    MP(limbs_shift_right_sticky)(r, 32 - (fpmap_u32)x->exponent, MP_FIXED);

    /* |x| / ln2 with 31 bits after the point, a little short. A negative x needs it long. */
    const fpmap_u64 ratio =
        limb_pair_multiply_high(limb_join(r[MP_POINT], r[MP_POINT - 1]), MP_LOG2_E_63);
    const fpmap_u32 count = (fpmap_u32)((ratio + (x->sign ? MP_TOP_BIT + 4ULL : 0)) >> 31);

    fpmap_u32 ln2[MP_FIXED];
    MP_UNROLL
    for (int i = 0; i < MP_FIXED; i++) {
        ln2[i] = mp_ln2()[MP_FIXED - 1 - i];
    }
    fpmap_u32 multiple[MP_FIXED + 1];
    MP(limbs_times_digit)(multiple, ln2, count, MP_FIXED);
    if (MP(limbs_sub)(r, r, multiple + 1, MP_FIXED)) {
        MP(limbs_increment)(r, ~0U, MP_FIXED);
    }
    return x->sign ? -(int)count : (int)count;
}

/* Enough terms that the first one left out, grown by the squarings, is below 2^-8 ulp. */
MP_INLINE int MP(exp_terms)(void)
{
    int terms = 0;
    for (int bits = MP_SQUARINGS; bits < 32 * MP_LIMBS + MP_SQUARINGS + 8;) {
        terms++;
        bits += MP_SQUARINGS + 31 - limb_leading_zeros((fpmap_u32)terms + 1);
    }
    return terms;
}

/* Horner's rule. Its divisions by 1, 2, 3, ... are put off for as long as their product fits. */
MP_INLINE void MP(exp_series)(fpmap_u32 *sum, const fpmap_u32 *r)
{
    MP_UNROLL
    for (int i = 0; i < MP_FIXED; i++) {
        sum[i] = i == MP_POINT;
    }
    fpmap_u32 term = (fpmap_u32)MP(exp_terms)();
    FPMAP_ROLLED
    while (term > 0) {
        fpmap_u32 denominator = 1;
        do {
            denominator *= term--;
            MP(fixed_mul)(sum, r);
            sum[MP_POINT] += denominator;
        } while (term > 0 && (fpmap_u64)denominator * term < MP_TOP_BIT);
        MP(limbs_over_digit)(sum, denominator, MP_FIXED);
    }
}

MP_OPERATION MP_T MP(exp_at)(const MP_T *x)
{
    if (x->exponent > 30) {
        const int limit = x->sign ? MP_EXPONENT_ZERO : MP_EXPONENT_INFINITY;
        return MP(special)(x->exponent == MP_EXPONENT_NAN ? MP_EXPONENT_NAN : limit, 0);
    }
    fpmap_u32 r[MP_FIXED];
    const int k = MP(exp_reduce)(r, x);
    MP(limbs_shift_right)(r, MP_SQUARINGS, MP_FIXED);

    fpmap_u32 power[MP_FIXED];
    MP(exp_series)(power, r);
    FPMAP_ROLLED
    for (int i = 0; i < MP_SQUARINGS; i++) {
        MP(fixed_mul)(power, power);
    }

    const int zeros = limb_leading_zeros(power[MP_POINT]);
    MP(limbs_shift_left)(power, zeros, MP_FIXED);
    const int guard = MP_POINT - MP_LIMBS;
    return MP(round)(power + guard + 1, power[guard], k + 32 - zeros, 0);
}

FPMAP_INLINE MP_T MP(exp)(MP_T x)
{
    return MP(exp_at)(&x);
}

#undef MP_POINT
#undef MP_FIXED
#undef MP_SQUARINGS
