// The words of CUDA that a user's own function is likely to hold, for a host compiler.
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#if !defined(__device__)
#define __device__
#define __host__
#define __forceinline__ inline
#endif

#if !defined(__constant__)
#define __constant__
#define __float_as_int(x) __builtin_bit_cast(int, (float)(x))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, (float)(x))
#define __int_as_float(x) __builtin_bit_cast(float, (int)(x))
#define __uint_as_float(x) __builtin_bit_cast(float, (unsigned)(x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, (double)(x))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long)(x))
#define __fmaf_rn fmaf
#define __fma_rn fma
#endif
