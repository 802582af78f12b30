/* The library of a 16-bit format. A template: the includer defines NARROW(name) and PACKED(name).
 */
#define NARROW_T NARROW(t)
#define PACKED_T PACKED(t)

LIBM_UNARY_FUNCTIONS(NARROW_UNARY_THROUGH_F32)
NARROW_UNARY_THROUGH_F32(ceil)
NARROW_UNARY_THROUGH_F32(round)
NARROW_BINARY_THROUGH_F32(hypot)
NARROW_BINARY_THROUGH_F32(atan2)
NARROW_BINARY_THROUGH_F32(copysign)
NARROW_BINARY_THROUGH_F32(fdim)
NARROW_BINARY_THROUGH_F32(fmod)
NARROW_BINARY_THROUGH_F32(remainder)

FPMAP_INLINE NARROW_T NARROW(ldexp)(NARROW_T x, int power)
{
    return NARROW(from_f32)(f32_ldexp(NARROW(to_f32)(x), power));
}

FPMAP_INLINE bool NARROW(is_nan)(NARROW_T x)
{
    return f32_is_nan(NARROW(to_f32)(x));
}

FPMAP_INLINE bool NARROW(is_finite)(NARROW_T x)
{
    return f32_is_finite(NARROW(to_f32)(x));
}

FPMAP_INLINE bool NARROW(is_negative)(NARROW_T x)
{
    return x.bits >> 15;
}

#undef NARROW
#undef PACKED
#undef NARROW_T
#undef PACKED_T
