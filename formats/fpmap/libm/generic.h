/*
 * The library of ff, dd and mpN, written once on a working type. A template: pair.h and mp.h define
 *
 *   FORMAT(name), WORK(name)      the format's names, and those of the working type's functions
 *   WORK_T, WORK_BITS             that type and its precision
 *   WORK_GUARDED                  whether it has guard bits, which make exact cases come out exact
 *   WORK_OF(name)                 its from_int, neg and sqrt
 *   WORK_IEEE(name)               its add, sub, mul and div, with IEEE 754's special values
 *
 * and these functions of it, beside those whose names say all:
 *
 *   exponent(x)                   floor(log2 |x|), of the high word in a pair
 *   nearest_int(x)                roughly; it saturates beyond the range of exponents
 *   is_smaller(x, y)              |x| < |y|
 *   product_error(x, y, product)  what rounding took from a product; likewise ln10_error()
 *   atan(x)                       for 0 <= x <= 1
 *   sine_in_quadrant(r, k)        sin(k pi/2 + r), for |r| <= pi/4
 *   modulo_at(x, y, nearest)      for finite x, y > 0 whose exponents have x's + 2 >= y's
 *   difference(x, y)              x - y in the format
 */

#include "basic.h"

#include "exact.h"
#include "exp.h"
#include "log.h"
#include "roots.h"
#include "trig.h"

#include "erf.h"
#include "gamma.h"
#include "hyperbolic.h"

#define LIBM_UNARY(name)                                                                           \
    FPMAP_INLINE FORMAT(t) FORMAT(name)(FORMAT(t) x)                                               \
    {                                                                                              \
        return WORK(narrow)(WORK(name)(WORK(widen)(x)));                                           \
    }

#define LIBM_BINARY(name)                                                                          \
    FPMAP_INLINE FORMAT(t) FORMAT(name)(FORMAT(t) x, FORMAT(t) y)                                  \
    {                                                                                              \
        return WORK(narrow)(WORK(name)(WORK(widen)(x), WORK(widen)(y)));                           \
    }

LIBM_UNARY_FUNCTIONS(LIBM_UNARY)
LIBM_UNARY(round_away)
LIBM_BINARY(hypot)
LIBM_BINARY(atan2)
LIBM_BINARY(fmod)
LIBM_BINARY(remainder_nearest)

FPMAP_INLINE FORMAT(t) FORMAT(ldexp)(FORMAT(t) x, int power)
{
    return WORK(narrow)(WORK(ldexp)(WORK(widen)(x), power));
}

FPMAP_INLINE FORMAT(t) FORMAT(ceil)(FORMAT(t) x)
{
    return FORMAT(neg)(FORMAT(floor)(FORMAT(neg)(x)));
}

FPMAP_INLINE FORMAT(t) FORMAT(copysign)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(is_negative)(x) == FORMAT(is_negative)(y) ? x : FORMAT(neg)(x);
}

FPMAP_INLINE FORMAT(t) FORMAT(fdim)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(le)(x, y) ? FORMAT(from_int)(0) : WORK(difference)(x, y);
}

#undef LIBM_UNARY
#undef LIBM_BINARY
#undef WORK
#undef WORK_BITS
#undef WORK_GUARDED
#undef WORK_OF
#undef WORK_IEEE
