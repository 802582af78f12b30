/* Fused multiply-add, correctly rounded: the full product, and an addition at twice the width. */

MP_OPERATION MP_T MP(fma_at)(const MP_T *x, const MP_T *y, const MP_T *z)
{
    fpmap_u32 product[2 * MP_LIMBS];
    MP(limbs_multiply)(product, x->limb, y->limb, 0, MP_LIMBS);
    const int zeros = product[2 * MP_LIMBS - 1] < MP_TOP_BIT;
    MP(limbs_shift_left)(product, zeros, 2 * MP_LIMBS);

    int exponent = MP(special_product)(x->exponent, y->exponent);
    if (mp_exponent_is_regular(x->exponent) && mp_exponent_is_regular(y->exponent)) {
        /* Far outside the range its size no longer matters, and must not pass for a special. */
        const int far = MP_EXPONENT_MAX + 4 * MP_BITS;
        exponent = x->exponent + y->exponent - zeros;
        exponent = exponent > far ? far : (exponent < -far ? -far : exponent);
    }

    fpmap_u32 addend[2 * MP_LIMBS] = {0};
    MP(limbs_copy)(addend + MP_LIMBS, z->limb, MP_LIMBS);
    const MP(term_t) product_term = {product, exponent, x->sign ^ y->sign};
    const MP(term_t) addend_term = {addend, z->exponent, z->sign};
    if (exponent >= MP_EXPONENT_INFINITY || z->exponent >= MP_EXPONENT_INFINITY) {
        return MP(sum_not_finite)(product_term, addend_term);
    }
    return MP(round_sum)(product_term, addend_term, 2 * MP_LIMBS);
}

FPMAP_INLINE MP_T MP(fma)(MP_T x, MP_T y, MP_T z)
{
    return MP(fma_at)(&x, &y, &z);
}
