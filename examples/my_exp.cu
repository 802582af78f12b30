/*
 * Two implementations of your own, for `fpmap math` to measure beside the libraries':
 *
 *     fpmap math exp --with examples/my_exp.cu --formats f32 --range -10:10 --max-ulp 4
 */
#include <math.h>

#define LOG2_E 1.44269504f
#define LN2_HIGH 0.693145752f
#define LN2_LOW 1.42860677e-6f

/* x = k ln 2 + r, and exp(r) by some terms of its Taylor series. For |x| < 87. */
template <int terms> static __device__ float by_series(float x)
{
    const float shifter = 12582912.0f;
    const float shifted = fmaf(x, LOG2_E, shifter);
    const float k = shifted - shifter;
    const float r = fmaf(-k, LN2_LOW, fmaf(-k, LN2_HIGH, x));
    float factorial = 1;
    for (int n = 2; n <= terms; n++) {
        factorial *= (float)n;
    }
    float sum = 1 / factorial;
    for (int n = terms; n > 0; n--) {
        factorial /= (float)n;
        sum = fmaf(sum, r, 1 / factorial);
    }
    return __uint_as_float(__float_as_uint(sum) + (__float_as_uint(shifted) << 23));
}

__device__ float exp_rough(float x)
{
    return by_series<4>(x);
}

__device__ float exp_fine(float x)
{
    return by_series<6>(x);
}
