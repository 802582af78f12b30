/*
 * mpN: binary floating point with an N-bit significand in 32-bit limbs. Include this header once
 * for each width, a multiple of 32 from 64 to 4096:
 *
 *     #define MP_BITS 256
 *     #include <fpmap/mp.h>      gives mp256_t, mp256_add, mp256_mul, ...
 *
 * add, sub, mul, fma, div and sqrt return what MPFR does at precision N, rounding to nearest, with
 * its default exponent range: signed zeros, infinities, NaN and underflow included. mp_mpfr.h
 * converts to and from MPFR and GMP.
 *
 * No limb is ever indexed by a run-time value in a loop that is unrolled, so numbers stay in
 * registers: up to 1024 bits on NVIDIA and 256 on AMD. Past that, unrolling would cost minutes of
 * compile time, and the same loops stay rolled.
 */
#include "mp/common.h"

#if !defined(MP_BITS) || MP_BITS % 32 != 0 || MP_BITS < 64 || MP_BITS > 4096
#error "define MP_BITS as a multiple of 32 from 64 to 4096 before including mp.h"
#endif

#define MP(name) FPMAP_PASTE(FPMAP_PASTE(mp, MP_BITS), _##name)
#define MP_T MP(t)
#define MP_LIMBS (MP_BITS / 32)
#define MP_CARRY_FLAG (FPMAP_NVIDIA && MP_BITS <= 1024)
#define MP_UNROLLED (MP_CARRY_FLAG || (FPMAP_AMD && MP_BITS <= 256))

#if MP_UNROLLED
#define MP_INLINE FPMAP_INLINE
#define MP_UNROLL FPMAP_UNROLL
#elif FPMAP_GPU
#define MP_INLINE FPMAP_OUTLINE
#define MP_UNROLL FPMAP_ROLLED
#else
#define MP_INLINE FPMAP_OUTLINE
#define MP_UNROLL
#endif

/* The value is (-1)^sign * 0.limb[n-1]...limb[0] * 2^exponent, with the top bit of limb[n-1] set.
 */
typedef struct {
    fpmap_u32 limb[MP_LIMBS];
    int exponent; /* or MP_EXPONENT_ZERO, _INFINITY or _NAN, and then every limb is 0 */
    fpmap_u32 sign;
} MP_T;

#include "mp/limbs.h"
#include "mp/shift.h"

#include "mp/round.h"

#include "mp/add.h"
#include "mp/mul.h"

#include "mp/div.h"
#include "mp/exp.h"
#include "mp/fma.h"
#include "mp/sqrt.h"

#undef MP
#undef MP_T
#undef MP_LIMBS
#undef MP_CARRY_FLAG
#undef MP_UNROLLED
#undef MP_INLINE
#undef MP_UNROLL
#undef MP_BITS
