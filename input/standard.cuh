/*
 * What device code takes from the system's headers, for a user's file that has lost its includes
 * (see input/code.h and input/source/preprocess.h). FPMAP_STANDARD_NAMES goes inside the namespace
 * that holds the user's code, where it cannot clash with what a run-time compiler has built in.
 */
#include "formats/fpmap/f32.h"
#include "formats/fpmap/f64.h"

#if FPMAP_GPU
#define FPMAP_STANDARD_NAMES                                                                       \
    typedef signed char int8_t;                                                                    \
    typedef short int16_t;                                                                         \
    typedef int int32_t;                                                                           \
    typedef long int64_t;                                                                          \
    typedef unsigned char uint8_t;                                                                 \
    typedef unsigned short uint16_t;                                                               \
    typedef unsigned int uint32_t;                                                                 \
    typedef unsigned long uint64_t;                                                                \
    typedef long intptr_t, ptrdiff_t;                                                              \
    typedef unsigned long uintptr_t;                                                               \
    namespace std = fpmap_standard;

namespace fpmap_standard
{
typedef int int32_t;
typedef long int64_t, intptr_t, ptrdiff_t;
typedef unsigned char uint8_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t, uintptr_t;
using ::abs, ::fabs, ::floor, ::ceil, ::rint, ::round, ::trunc, ::fmin, ::fmax, ::fma, ::fmod;
using ::copysign, ::ldexp, ::frexp, ::isnan, ::isinf, ::isfinite;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc;
using ::sqrt, ::cbrt, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::hypot;
} // namespace fpmap_standard

#undef INFINITY
#undef NAN
#define INFINITY f32_from_bits(0x7f800000)
#define NAN f32_nan()
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#else
#include "input/on_host.cuh"
#define FPMAP_STANDARD_NAMES
#endif
