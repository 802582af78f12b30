/*
 * What device code takes from the system's and the toolkits' headers, which are not read.
 *
 * This comes before a user's file and counts as part of it. So a kernel gets only what it uses of
 * it, on any back end, and a float3 changes its type when the kernel's floats do.
 */

/* These are built in. Each stands for itself, so that `#ifndef M_PI` is false. */
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __forceinline__ __forceinline__
#define INFINITY INFINITY
#define NAN NAN
#define M_PI M_PI
#define M_E M_E
#define M_LOG2E M_LOG2E
#define M_LOG10E M_LOG10E
#define M_LN2 M_LN2
#define M_LN10 M_LN10
#define M_PI_2 M_PI_2
#define M_PI_4 M_PI_4
#define M_1_PI M_1_PI
#define M_2_PI M_2_PI
#define M_2_SQRTPI M_2_SQRTPI
#define M_SQRT2 M_SQRT2
#define M_SQRT1_2 M_SQRT1_2

#define NULL nullptr
#define assert(...) ((void)0)
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INTPTR_MAX LONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define RAND_MAX INT_MAX
#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MAX_EXP 128
#define FLT_MIN_EXP (-125)
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MAX_EXP 1024
#define DBL_MIN_EXP (-1021)
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define CUDART_INF_F INFINITY
#define CUDART_INF HUGE_VAL
#define CUDART_PI_F ((float)M_PI)
#define CUDART_PI M_PI

#define __mul24(a, b)                                                                              \
    ((int)((long long)((int)((unsigned)(a) << 8) >> 8) * ((int)((unsigned)(b) << 8) >> 8)))
#define __umul24(a, b) (((unsigned)(a)&0xffffff) * ((unsigned)(b)&0xffffff))
#define __int2float_rn(n) ((float)(int)(n))
#define __float2int_rn(x) ((int)rintf(x))
#define __float2int_rd(x) ((int)floorf(x))
#define __float2int_rz(x) ((int)(x))
#define __float2int_ru(x) ((int)ceilf(x))
#define __uint2float_rn(n) ((float)(unsigned)(n))
#define __int2double_rn(n) ((double)(int)(n))
#define __double2int_rn(x) ((int)rint(x))
#define __double2int_rd(x) ((int)floor(x))
#define __double2int_rz(x) ((int)(x))
#define __double2float_rn(x) ((float)(x))
#define __half2float(x) ((float)(x))
#define __float2half(x) ((__half)(x))
#define __float2half_rn __float2half
#define __bfloat162float(x) ((float)(x))
#define __float2bfloat16(x) ((__nv_bfloat16)(x))
#define __float2bfloat16_rn __float2bfloat16

typedef unsigned uint;
typedef unsigned short ushort;
typedef unsigned long ulong;
typedef __half half;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat16 __hip_bfloat16;

/* Hints for the caches are dropped. */
#define FPMAP_LOAD(name)                                                                           \
    template <typename T> __device__ inline T name(const T *from)                                  \
    {                                                                                              \
        return *from;                                                                              \
    }
#define FPMAP_STORE(name)                                                                          \
    template <typename T, typename V> __device__ inline void name(T *to, V value)                  \
    {                                                                                              \
        *to = value;                                                                               \
    }
FPMAP_LOAD(__ldca)
FPMAP_LOAD(__ldcg)
FPMAP_LOAD(__ldcs)
FPMAP_STORE(__stcg)
FPMAP_STORE(__stcs)
FPMAP_STORE(__stwt)

/* Aligned as CUDA's are, so that one instruction loads them: to a power of two, up to 16. */
#define FPMAP_ALIGNED(bytes) alignas((bytes | 16) & -(bytes | 16))
#define FPMAP_VECTOR(Name, alignment, members, parameters, ...)                                    \
    struct alignment Name {                                                                        \
        members __VA_ARGS__;                                                                       \
        friend __device__ inline Name(__ldg)(const Name *from)                                     \
        {                                                                                          \
            return *from;                                                                          \
        }                                                                                          \
    };                                                                                             \
    __host__ __device__ inline Name make_##Name parameters                                         \
    {                                                                                              \
        return {__VA_ARGS__};                                                                      \
    }
#define FPMAP_VECTORS(name, T)                                                                     \
    FPMAP_VECTOR(name##2, FPMAP_ALIGNED(2 * sizeof(T)), T, (T x, T y), x, y)                       \
    FPMAP_VECTOR(name##4, FPMAP_ALIGNED(4 * sizeof(T)), T, (T x, T y, T z, T w), x, y, z, w)
FPMAP_VECTORS(float, float)
FPMAP_VECTORS(double, double)
FPMAP_VECTORS(int, int)
FPMAP_VECTORS(uint, unsigned)
FPMAP_VECTORS(uchar, unsigned char)
FPMAP_VECTOR(float3, , float, (float x, float y, float z), x, y, z)
FPMAP_VECTOR(double3, , double, (double x, double y, double z), x, y, z)
FPMAP_VECTOR(int3, , int, (int x, int y, int z), x, y, z)

/* Of cooperative groups: a block, and its tiles within a warp. */
namespace cooperative_groups
{
struct thread_block {
    static __device__ unsigned size()
    {
        return blockDim.x * blockDim.y * blockDim.z;
    }
    static __device__ unsigned thread_rank()
    {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static __device__ void sync()
    {
        __syncthreads();
    }
};

#define FPMAP_TILE_SHUFFLE(name)                                                                   \
    template <typename T> static __device__ T name(T value, int lane)                              \
    {                                                                                              \
        return __##name##_sync(mask(), value, lane, width);                                        \
    }

template <unsigned width> struct thread_block_tile {
    static constexpr __device__ unsigned size()
    {
        return width;
    }
    static __device__ unsigned thread_rank()
    {
        return thread_block::thread_rank() % width;
    }
    static __device__ unsigned meta_group_rank()
    {
        return thread_block::thread_rank() / width;
    }
    static __device__ unsigned meta_group_size()
    {
        return (thread_block::size() + width - 1) / width;
    }
    static __device__ unsigned mask()
    {
        static_assert(width <= 32, "a tile of several warps is not supported");
        return ~0U >> (32 - width) << (thread_block::thread_rank() % 32 / width * width);
    }
    static __device__ void sync()
    {
        __syncwarp(mask());
    }
    FPMAP_TILE_SHUFFLE(shfl)
    FPMAP_TILE_SHUFFLE(shfl_up)
    FPMAP_TILE_SHUFFLE(shfl_down)
    FPMAP_TILE_SHUFFLE(shfl_xor)
};

__device__ inline thread_block this_thread_block()
{
    return {};
}

template <unsigned width> __device__ thread_block_tile<width> tiled_partition(thread_block)
{
    return {};
}

template <typename Group> __device__ void sync(Group group)
{
    group.sync();
}

#define FPMAP_OPERATION(name, result)                                                              \
    template <typename T> struct name {                                                            \
        __device__ T operator()(T a, T b) const                                                    \
        {                                                                                          \
            return result;                                                                         \
        }                                                                                          \
    };
FPMAP_OPERATION(plus, a + b)
FPMAP_OPERATION(less, a < b ? a : b)
FPMAP_OPERATION(greater, a < b ? b : a)

template <unsigned width, typename T, typename Operation>
__device__ T reduce(thread_block_tile<width> tile, T value, Operation operation)
{
    for (int lanes = width / 2; lanes > 0; lanes /= 2) {
        value = operation(value, tile.shfl_xor(value, lanes));
    }
    return value;
}
} // namespace cooperative_groups
