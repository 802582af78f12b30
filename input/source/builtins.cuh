/*
 * What CUDA and HIP have built in, declared for libclang, which reads device code as plain C++. It
 * is never compiled. A call of anything that is missing here only leaves a gap in the tree.
 */
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

/* The results of expf(1) and exp(1). The includer may choose others. */
#if !defined(FPMAP_FLOAT)
#define FPMAP_FLOAT float
#define FPMAP_DOUBLE double
#endif

typedef unsigned long size_t, uintptr_t, uint64_t;
typedef long ptrdiff_t, intptr_t, int64_t;
typedef unsigned uint32_t;
typedef int int32_t;
typedef unsigned short uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef signed char int8_t;

struct uint3 {
    unsigned x, y, z;
};
typedef uint3 dim3;
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;
extern const unsigned hipThreadIdx_x, hipThreadIdx_y, hipThreadIdx_z, hipBlockIdx_x, hipBlockIdx_y,
    hipBlockIdx_z, hipBlockDim_x, hipBlockDim_y, hipBlockDim_z, hipGridDim_x, hipGridDim_y,
    hipGridDim_z;
constexpr int warpSize = 32;

constexpr float INFINITY = __builtin_inff(), NAN = __builtin_nanf("");
constexpr double M_E = 2.7182818284590452354, M_LOG2E = 1.4426950408889634074,
                 M_LOG10E = 0.43429448190325182765, M_LN2 = 0.69314718055994530942,
                 M_LN10 = 2.30258509299404568402, M_PI = 3.14159265358979323846, M_PI_2 = M_PI / 2,
                 M_PI_4 = M_PI / 4, M_1_PI = 0.31830988618379067154, M_2_PI = 2 * M_1_PI,
                 M_2_SQRTPI = 1.12837916709551257390, M_SQRT2 = 1.41421356237309504880,
                 M_SQRT1_2 = M_SQRT2 / 2;

/* The result of a math function: `Whole` if all its operands are integers, else `Floating`. */
template <typename Sum, typename Whole, typename Floating> struct FpmapResult {
    typedef Whole Type;
};
template <typename Whole, typename Floating> struct FpmapResult<float, Whole, Floating> {
    typedef Floating Type;
};
template <typename Whole, typename Floating> struct FpmapResult<double, Whole, Floating> {
    typedef Floating Type;
};
template <typename Whole, typename Floating> struct FpmapResult<long double, Whole, Floating> {
    typedef long double Type;
};

#define FPMAP_SUM decltype((0 + ... + A()))
#define FPMAP_GENERIC(name)                                                                        \
    template <typename... A>                                                                       \
    typename FpmapResult<FPMAP_SUM, FPMAP_DOUBLE, FPMAP_SUM>::Type name(A...);
#define FPMAP_SINGLE(name)                                                                         \
    inline namespace fpmap_single                                                                  \
    {                                                                                              \
    template <typename... A> typename FpmapResult<FPMAP_SUM, FPMAP_FLOAT, float>::Type name(A...); \
    }
#define FPMAP_MATH(name) FPMAP_GENERIC(name) FPMAP_SINGLE(name##f)

/* clang-format off */
inline namespace fpmap_math {
FPMAP_MATH(fabs) FPMAP_MATH(nearbyint) FPMAP_MATH(floor) FPMAP_MATH(ceil) FPMAP_MATH(trunc)
FPMAP_MATH(round) FPMAP_MATH(rint) FPMAP_MATH(sqrt) FPMAP_MATH(rsqrt) FPMAP_MATH(cbrt)
FPMAP_MATH(exp) FPMAP_MATH(exp2) FPMAP_MATH(exp10) FPMAP_MATH(expm1) FPMAP_MATH(log)
FPMAP_MATH(log2) FPMAP_MATH(log10) FPMAP_MATH(log1p) FPMAP_MATH(sin) FPMAP_MATH(cos) FPMAP_MATH(tan)
FPMAP_MATH(sinpi) FPMAP_MATH(cospi) FPMAP_MATH(asin) FPMAP_MATH(acos) FPMAP_MATH(atan)
FPMAP_MATH(sinh) FPMAP_MATH(cosh) FPMAP_MATH(tanh) FPMAP_MATH(asinh) FPMAP_MATH(acosh)
FPMAP_MATH(atanh) FPMAP_MATH(erf) FPMAP_MATH(erfc) FPMAP_MATH(tgamma) FPMAP_MATH(lgamma)
FPMAP_MATH(fmin) FPMAP_MATH(fmax) FPMAP_MATH(pow) FPMAP_MATH(hypot) FPMAP_MATH(atan2)
FPMAP_MATH(copysign) FPMAP_MATH(fdim) FPMAP_MATH(fmod) FPMAP_MATH(remainder) FPMAP_MATH(fma)
FPMAP_MATH(ldexp)
FPMAP_SINGLE(__expf) FPMAP_SINGLE(__exp10f) FPMAP_SINGLE(__logf) FPMAP_SINGLE(__log2f)
FPMAP_SINGLE(__log10f) FPMAP_SINGLE(__sinf) FPMAP_SINGLE(__cosf) FPMAP_SINGLE(__tanf)
FPMAP_SINGLE(__powf) FPMAP_SINGLE(__fdividef) FPMAP_SINGLE(__saturatef) FPMAP_SINGLE(__frcp_rn)
FPMAP_SINGLE(__fsqrt_rn) FPMAP_SINGLE(__frsqrt_rn) FPMAP_SINGLE(__fadd_rn) FPMAP_SINGLE(__fsub_rn)
FPMAP_SINGLE(__fmul_rn) FPMAP_SINGLE(__fdiv_rn) FPMAP_SINGLE(__fmaf_rn)
FPMAP_GENERIC(__dadd_rn) FPMAP_GENERIC(__dsub_rn) FPMAP_GENERIC(__dmul_rn) FPMAP_GENERIC(__ddiv_rn)
FPMAP_GENERIC(__fma_rn)

template <typename... A> FPMAP_SUM abs(A...);
template <typename... A> FPMAP_SUM min(A...);
template <typename... A> FPMAP_SUM max(A...);
}
/* clang-format on */

template <typename A> bool isnan(A);
template <typename A> bool isinf(A);
template <typename A> bool isfinite(A);
template <typename A> bool signbit(A);

/* The first operand settles the type, and the others convert to it. */
template <typename T> using FpmapSame = typename FpmapResult<void, T, void>::Type;
template <typename T> void sincos(FpmapSame<T>, T *, T *);
template <typename T> void sincosf(FpmapSame<T>, T *, T *);
template <typename T> void __sincosf(FpmapSame<T>, T *, T *);
template <typename T> T atomicAdd(T *, FpmapSame<T>);
template <typename T> T atomicSub(T *, FpmapSame<T>);
template <typename T> T atomicMin(T *, FpmapSame<T>);
template <typename T> T atomicMax(T *, FpmapSame<T>);
template <typename T> T atomicExch(T *, FpmapSame<T>);
template <typename T> T atomicInc(T *, FpmapSame<T>);
template <typename T> T atomicCAS(T *, FpmapSame<T>, FpmapSame<T>);
template <typename T> T __ldg(const T *);

#define FPMAP_SHUFFLE(name)                                                                        \
    template <typename T> T name(T, int, int = 0);                                                 \
    template <typename T> T name##_sync(unsigned long, T, int, int = 0);
FPMAP_SHUFFLE(__shfl)
FPMAP_SHUFFLE(__shfl_up)
FPMAP_SHUFFLE(__shfl_down)
FPMAP_SHUFFLE(__shfl_xor)

void __syncthreads();
void __syncwarp(unsigned = 0);
void __threadfence();
unsigned __activemask();
unsigned __ballot_sync(unsigned, bool);
int __popc(unsigned);
int __popcll(unsigned long long);
int __ffs(int);
int __clz(int);
unsigned __brev(unsigned);
unsigned __umulhi(unsigned, unsigned);
int __any_sync(unsigned, bool);
int __all_sync(unsigned, bool);
int printf(const char *, ...);
void *memcpy(void *, const void *, size_t);

namespace std
{
using namespace ::fpmap_math;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::isnan, ::isinf, ::isfinite, ::signbit, ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t;

template <typename T> struct numeric_limits {
    static constexpr int digits = 0;
#define FPMAP_LIMIT(name)                                                                          \
    static constexpr T name()                                                                      \
    {                                                                                              \
        return T();                                                                                \
    }
    FPMAP_LIMIT(min)
    FPMAP_LIMIT(max)
    FPMAP_LIMIT(lowest)
    FPMAP_LIMIT(epsilon)
    FPMAP_LIMIT(infinity)
    FPMAP_LIMIT(quiet_NaN)
};
} // namespace std
