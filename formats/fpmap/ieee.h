/*
 * What f32 and f64 share. A template: f32.h and f64.h define
 *
 *   IEEE(name), IEEE_T, IEEE_BITS_T    the format's names, its type, and an integer as wide
 *   IEEE_FRACTION_BITS, IEEE_BIAS      its layout
 *   IEEE_LIBM(name)                    the math library's spelling of a function
 *   IEEE_ROUNDED(name)                 CUDA's round-to-nearest intrinsic for an operation
 *
 * The plain operations are the compiler's own, and follow its modes. The _rn operations round once
 * in any mode: they are never fused or reassociated, so error-free transforms can be built on them.
 * Values are classified by their bits, which fast math cannot assume away.
 */

typedef union {
    IEEE_T value;
    IEEE_BITS_T bits;
} IEEE(pun_t);

FPMAP_INLINE IEEE_BITS_T IEEE(to_bits)(IEEE_T x)
{
    IEEE(pun_t) pun;
    pun.value = x;
    return pun.bits;
}

FPMAP_INLINE IEEE_T IEEE(from_bits)(IEEE_BITS_T bits)
{
    IEEE(pun_t) pun;
    pun.bits = bits;
    return pun.value;
}

FPMAP_INLINE IEEE_T IEEE(from_int)(int n)
{
    return (IEEE_T)n;
}

/* 2^n, for n in the normal range. */
FPMAP_INLINE IEEE_T IEEE(power_of_two)(int n)
{
    return IEEE(from_bits)((IEEE_BITS_T)(n + IEEE_BIAS) << IEEE_FRACTION_BITS);
}

/* floor(log2 |x|) for a normal x; -bias below the normal range, and bias + 1 above it. */
FPMAP_INLINE int IEEE(exponent)(IEEE_T x)
{
    return (int)((IEEE(to_bits)(x) >> IEEE_FRACTION_BITS) & (2 * IEEE_BIAS + 1)) - IEEE_BIAS;
}

FPMAP_INLINE bool IEEE(is_finite)(IEEE_T x)
{
    return IEEE(exponent)(x) <= IEEE_BIAS;
}

FPMAP_INLINE bool IEEE(is_normal)(IEEE_T x)
{
    return (unsigned)(IEEE(exponent)(x) + IEEE_BIAS - 1) < 2 * IEEE_BIAS;
}

FPMAP_INLINE IEEE_T IEEE(neg)(IEEE_T x)
{
    return -x;
}

FPMAP_INLINE IEEE_T IEEE(add)(IEEE_T x, IEEE_T y)
{
    return x + y;
}

FPMAP_INLINE IEEE_T IEEE(sub)(IEEE_T x, IEEE_T y)
{
    return x - y;
}

FPMAP_INLINE IEEE_T IEEE(mul)(IEEE_T x, IEEE_T y)
{
    return x * y;
}

FPMAP_INLINE IEEE_T IEEE(div)(IEEE_T x, IEEE_T y)
{
    return x / y;
}

FPMAP_INLINE IEEE_T IEEE(fma)(IEEE_T x, IEEE_T y, IEEE_T z)
{
    return IEEE_LIBM(fma)(x, y, z);
}

FPMAP_INLINE IEEE_T IEEE(sqrt)(IEEE_T x)
{
    return IEEE_LIBM(sqrt)(x);
}

FPMAP_INLINE IEEE_T IEEE(exp)(IEEE_T x)
{
    return IEEE_LIBM(exp)(x);
}

FPMAP_INLINE IEEE_T IEEE(add_leading)(IEEE_T x, IEEE_T y)
{
    return x + y;
}

FPMAP_INLINE IEEE_T IEEE(opaque)(IEEE_T x)
{
    FPMAP_OPAQUE(x);
    return x;
}

#if FPMAP_NVIDIA
#define IEEE_ONCE(name, operator) IEEE_ROUNDED(name)(x, y)
#else
#define IEEE_ONCE(name, operator) IEEE(opaque)(IEEE(opaque)(x) operator IEEE(opaque)(y))
#endif

FPMAP_INLINE IEEE_T IEEE(add_rn)(IEEE_T x, IEEE_T y)
{
    return IEEE_ONCE(add, +);
}

FPMAP_INLINE IEEE_T IEEE(sub_rn)(IEEE_T x, IEEE_T y)
{
    return IEEE_ONCE(sub, -);
}

FPMAP_INLINE IEEE_T IEEE(mul_rn)(IEEE_T x, IEEE_T y)
{
    return IEEE_ONCE(mul, *);
}

FPMAP_INLINE IEEE_T IEEE(div_rn)(IEEE_T x, IEEE_T y)
{
    return IEEE_ONCE(div, /);
}

FPMAP_INLINE IEEE_T IEEE(fma_rn)(IEEE_T x, IEEE_T y, IEEE_T z)
{
    return IEEE(opaque)(IEEE(fma)(x, y, z));
}

FPMAP_INLINE IEEE_T IEEE(sqrt_rn)(IEEE_T x)
{
#if FPMAP_NVIDIA
    return IEEE_ROUNDED(sqrt)(x);
#else
    return IEEE(opaque)(IEEE(sqrt)(x));
#endif
}

#undef IEEE
#undef IEEE_T
#undef IEEE_BITS_T
#undef IEEE_FRACTION_BITS
#undef IEEE_BIAS
#undef IEEE_LIBM
#undef IEEE_ROUNDED
#undef IEEE_ONCE
