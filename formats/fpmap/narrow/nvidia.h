/*
 * 16-bit add, mul and fma as inline PTX, since CUDA's own headers are not there at run time.
 * Add and mul name no rounding mode, which leaves ptxas free to fuse them, as it does for f32.
 */

#define NARROW_PTX_FMA(FORMAT, type, constraint)                                                   \
    FPMAP_INLINE FORMAT(t) FORMAT(fma)(FORMAT(t) x, FORMAT(t) y, FORMAT(t) z)                      \
    {                                                                                              \
        FORMAT(t) result;                                                                          \
        asm("fma.rn." type " %0, %1, %2, %3;"                                                      \
            : "=" constraint(result.bits)                                                          \
            : constraint(x.bits), constraint(y.bits), constraint(z.bits));                         \
        return result;                                                                             \
    }

#define NARROW_PTX_BINARY(FORMAT, name, type, constraint)                                          \
    FPMAP_INLINE FORMAT(t) FORMAT(name)(FORMAT(t) x, FORMAT(t) y)                                  \
    {                                                                                              \
        FORMAT(t) result;                                                                          \
        asm(#name "." type " %0, %1, %2;"                                                          \
            : "=" constraint(result.bits)                                                          \
            : constraint(x.bits), constraint(y.bits));                                             \
        return result;                                                                             \
    }

#define NARROW_FROM_FMA(FORMAT, every_lane)                                                        \
    FPMAP_INLINE FORMAT(t) FORMAT(add)(FORMAT(t) x, FORMAT(t) y)                                   \
    {                                                                                              \
        const FORMAT(t) one = {NARROW_FMA_ONLY_ONE * (every_lane)};                                \
        return FORMAT(fma)(x, one, y);                                                             \
    }                                                                                              \
    FPMAP_INLINE FORMAT(t) FORMAT(mul)(FORMAT(t) x, FORMAT(t) y)                                   \
    {                                                                                              \
        const FORMAT(t) minus_zero = {0x8000U * (every_lane)};                                     \
        return FORMAT(fma)(x, y, minus_zero);                                                      \
    }

NARROW_PTX_FMA(NARROW, NARROW_PTX_TYPE, "h")
NARROW_PTX_FMA(PACKED, NARROW_PTX_TYPE "x2", "r")

#if defined(NARROW_FMA_ONLY_ONE)
NARROW_FROM_FMA(NARROW, 1)
NARROW_FROM_FMA(PACKED, 0x10001)
#else
NARROW_PTX_BINARY(NARROW, add, NARROW_PTX_TYPE, "h")
NARROW_PTX_BINARY(NARROW, mul, NARROW_PTX_TYPE, "h")
NARROW_PTX_BINARY(PACKED, add, NARROW_PTX_TYPE "x2", "r")
NARROW_PTX_BINARY(PACKED, mul, NARROW_PTX_TYPE "x2", "r")
#endif
