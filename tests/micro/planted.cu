/* Implementations with known errors, in arithmetic that is the same on every device. */

/* The tangent at 1. */
__device__ float sqrt_tangent(float x)
{
    return fmaf(x, 0.5f, 0.5f);
}

/* One input in 2^16 is three steps off. */
__device__ float sqrt_needle(float x)
{
    return __uint_as_float(__float_as_uint(sqrtf(x)) + (x == 0x1.00a2c6p0f ? 3 : 0));
}

/* By the bits: flushes 100 subnormals, and has 1 wrong sign, 7 NaNs and 5 infinities. */
__device__ float fabs_faulty(float x)
{
    const unsigned size = __float_as_uint(x) & 0x7fffffffU;
    if (__float_as_uint(x) == 0x80000000U || (x > 0 && size <= 100)) {
        return size == 0 ? x : 0;
    }
    const unsigned place = __float_as_uint(x) - 0x00800010U;
    return __uint_as_float(place < 7 ? 0x7fc00000U : place < 12 ? 0x7f800000U : size);
}

/* The error climbs to 1,000 steps at 37.3, and is above 990 on 2 parts in 10^6 of its binade. */
__device__ double sqrt_hill(double x)
{
    const double steps = 1000 / (1 + 300 * fabs(x - 37.3));
    return __longlong_as_double(__double_as_longlong(sqrt(x)) + (long long)steps);
}
