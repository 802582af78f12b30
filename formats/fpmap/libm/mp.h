/*
 * mpN with all of C's math library. Include this header once for each width, after mp.h:
 *
 *     #define MP_BITS 256
 *     #include <fpmap/mp.h>
 *     #define MP_BITS 256
 *     #include <fpmap/libm/mp.h>
 *
 * Here is what generic.h needs. The working type is the wide one, with its 64 guard bits.
 */
#include "../mp/common.h"
#include "common.h"
#include "f32.h"
#include "f64.h"
#include "integers.h"

#if !defined(MP_BITS)
#error "define MP_BITS again before including libm/mp.h"
#endif

#define FORMAT(name) FPMAP_PASTE(FPMAP_PASTE(mp, MP_BITS), _##name)
#define WIDE(name) FPMAP_PASTE(FPMAP_PASTE(mp, MP_BITS), _wide_##name)
#define WORK(name) FPMAP_PASTE(FPMAP_PASTE(mp, MP_BITS), _work_##name)
#define WORK_T WIDE(t)
#define WORK_BITS (MP_BITS + 64)
#define WORK_LIMBS (WORK_BITS / 32)
#define WORK_GUARDED 1
#define WORK_OF(name) WIDE(name)
#define WORK_IEEE(name) WIDE(name)

FPMAP_INLINE WORK_T WORK(widen)(FORMAT(t) x)
{
    return FORMAT(widen)(x);
}

FPMAP_INLINE FORMAT(t) WORK(narrow)(WORK_T x)
{
    return FORMAT(narrow)(x);
}

FPMAP_INLINE WORK_T WORK(from_f32)(float x)
{
    return WIDE(from_f64)((double)x);
}

FPMAP_INLINE float WORK(to_f32)(WORK_T x)
{
    return (float)WIDE(to_f64)(x);
}

FPMAP_INLINE int WORK(nearest_int)(WORK_T x)
{
    const double far = 0x1.8p30;
    return (int)f64_rint(f64_max(f64_min(WIDE(to_f64)(x), far), -far));
}

FPMAP_INLINE int WORK(exponent)(WORK_T x)
{
    if (mp_exponent_is_regular(x.exponent)) {
        return x.exponent - 1;
    }
    return x.exponent < 0 ? LIBM_EXPONENT_OF_ZERO : -LIBM_EXPONENT_OF_ZERO;
}

FPMAP_INLINE bool WORK(is_nan)(WORK_T x)
{
    return x.exponent == MP_EXPONENT_NAN;
}

FPMAP_INLINE bool WORK(is_negative)(WORK_T x)
{
    return x.sign != 0;
}

FPMAP_INLINE bool WORK(is_smaller)(WORK_T x, WORK_T y)
{
    return x.exponent == y.exponent ? WIDE(limbs_less)(x.limb, y.limb)
                                    : x.exponent < y.exponent && !WORK(is_nan)(y);
}

FPMAP_INLINE WORK_T WORK(nan)(void)
{
    return WIDE(special)(MP_EXPONENT_NAN, 0);
}

FPMAP_INLINE WORK_T WORK(infinity)(void)
{
    return WIDE(special)(MP_EXPONENT_INFINITY, 0);
}

FPMAP_NEVER_INLINE WORK_T WORK(pi)(void)
{
    WORK_T pi = WIDE(special)(2, 0);
    for (int i = 0; i < WORK_LIMBS; i++) {
        pi.limb[i] = mp_quarter_pi()[WORK_LIMBS - 1 - i];
    }
    return pi;
}

FPMAP_INLINE WORK_T WORK(ln2)(void)
{
    return WIDE(ln2)();
}

FPMAP_INLINE WORK_T WORK(exp)(WORK_T x)
{
    return WIDE(exp)(x);
}

WORK_UNARY(log, x)
{
    return WIDE(log)(x);
}

FPMAP_INLINE WORK_T WORK(ln10)(void)
{
    return WORK(log)(WIDE(from_int)(10));
}

/* The guard bits make up for these two. */
FPMAP_INLINE WORK_T WORK(ln10_error)(void)
{
    return WIDE(from_int)(0);
}

FPMAP_INLINE WORK_T WORK(product_error)(WORK_T x, WORK_T y, WORK_T product)
{
    (void)x;
    (void)y;
    (void)product;
    return WIDE(from_int)(0);
}

WORK_BINARY(ldexp, x, int, power)
{
    if (!mp_exponent_is_regular(x.exponent)) {
        return x;
    }
    const long long exponent = (long long)x.exponent + power;
    const int far = MP_EXPONENT_MAX + 2;
    x.exponent = exponent > far ? far : (exponent < -far ? -far : (int)exponent);
    return mp_exponent_is_regular(x.exponent) ? x : WIDE(out_of_range)(x, false);
}

WORK_UNARY(trunc, x)
{
    if (x.exponent <= 0 || x.exponent >= WORK_BITS) {
        return x.exponent <= 0 ? WIDE(special)(MP_EXPONENT_ZERO, x.sign) : x;
    }
    for (int i = 0; i < WORK_LIMBS; i++) {
        const int fraction_bits = WORK_BITS - x.exponent - 32 * i;
        x.limb[i] &= fraction_bits >= 32 ? 0 : (fraction_bits <= 0 ? ~0U : ~0U << fraction_bits);
    }
    return x;
}

FPMAP_NEVER_INLINE FORMAT(sine_cosine_t) WORK(sine_cosine_at)(const WORK_T *r)
{
    return FORMAT(sine_cosine_reduced)(*r);
}

FPMAP_INLINE WORK_T WORK(sine_in_quadrant)(WORK_T r, int quadrant)
{
    const FORMAT(sine_cosine_t) both = WORK(sine_cosine_at)(&r);
    const WORK_T size = quadrant & 1 ? both.cosine : both.sine;
    return quadrant & 2 ? WIDE(neg)(size) : size;
}

/* As mp/trig.h has it, with the guard bits kept. */
WORK_UNARY(atan, x)
{
    const WORK_T estimate = WIDE(from_f64)(x.exponent < -64 ? 0 : f64_atan(WIDE(to_f64)(x)));
    const FORMAT(sine_cosine_t) g = WORK(sine_cosine_at)(&estimate);
    const WORK_T t = WIDE(div)(WIDE(sub)(WIDE(mul)(x, g.cosine), g.sine),
                               WIDE(add)(g.cosine, WIDE(mul)(x, g.sine)));
    return WIDE(add)(estimate, WIDE(arc_series)(t, true));
}

/* Each bit of the quotient is a step, so one of over 2^16 bits is refused. */
FPMAP_NEVER_INLINE WORK_T WORK(modulo_at)(const WORK_T *x, const WORK_T *y, bool nearest)
{
    const int gap = x->exponent - y->exponent;
    if (gap > 1 << 16) {
        return WORK(nan)();
    }
    /* The guard limbs are zero, so x can move down by two limbs, and y by one. */
    fpmap_u32 rest[WORK_LIMBS];
    fpmap_u32 divisor[WORK_LIMBS];
    FPMAP_ROLLED
    for (int i = 0; i < WORK_LIMBS; i++) {
        rest[i] = i + 2 < WORK_LIMBS ? x->limb[i + 2] : 0;
        divisor[i] = i + 1 < WORK_LIMBS ? y->limb[i + 1] : 0;
    }
    const bool negative = fpmap_integer_modulo(rest, divisor, WORK_LIMBS, gap + 32, nearest);
    const int zeros = WORK_BITS - fpmap_integer_length(rest, WORK_LIMBS);
    WORK_T result = WIDE(special)(zeros == WORK_BITS ? MP_EXPONENT_ZERO : 31 - zeros, negative);
    FPMAP_ROLLED
    for (int i = 0; i < WORK_LIMBS; i++) {
        result.limb[i] = fpmap_integer_bits(rest, WORK_LIMBS, 32 * i - zeros);
    }
    return WORK(ldexp)(result, y->exponent);
}

/* In mpN itself, so that it rounds once. */
FPMAP_INLINE FORMAT(t) WORK(difference)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(sub)(x, y);
}

#include "generic.h"

/* mp/round.h has a helper of this name, which only C++ can overload. */
#if defined(__cplusplus)
FPMAP_INLINE FORMAT(t) FORMAT(round)(FORMAT(t) x)
{
    return FORMAT(round_away)(x);
}
#endif

FPMAP_INLINE FORMAT(t) FORMAT(remainder)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(remainder_nearest)(x, y);
}

#undef FORMAT
#undef WIDE
#undef WORK_T
#undef WORK_LIMBS
#undef MP_BITS
