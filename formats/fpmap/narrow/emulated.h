/* 16-bit add, mul and fma where the hardware has none: correctly rounded, through wider types. */

NARROW_BINARY_THROUGH_F32(add)
NARROW_BINARY_THROUGH_F32(mul)

/* The product is exact in f64. The sum is not, and its error can decide a tie. */
FPMAP_INLINE NARROW_T NARROW(fma)(NARROW_T x, NARROW_T y, NARROW_T z)
{
    const double product = f64_mul_rn((double)NARROW(to_f32)(x), (double)NARROW(to_f32)(y));
    const double addend = (double)NARROW(to_f32)(z);
    const double sum = f64_add_rn(product, addend);
    const double addend_part = f64_sub_rn(sum, product);
    const double product_error = f64_sub_rn(product, f64_sub_rn(sum, addend_part));
    return NARROW(from_sum)(sum, f64_add_rn(product_error, f64_sub_rn(addend, addend_part)));
}

FPMAP_INLINE PACKED_T PACKED(fma)(PACKED_T x, PACKED_T y, PACKED_T z)
{
    return PACKED(pack)(NARROW(fma)(PACKED(lane)(x, 0), PACKED(lane)(y, 0), PACKED(lane)(z, 0)),
                        NARROW(fma)(PACKED(lane)(x, 1), PACKED(lane)(y, 1), PACKED(lane)(z, 1)));
}
