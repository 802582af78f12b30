/*
 * Arithmetic on a pair of words, hi + lo, where hi is that sum rounded to a word. A template: ff.h
 * and dd.h define PAIR(name), PAIR_CONSTANT(NAME), WORD(name), WORD_BITS and WORD_MAX_EXPONENT.
 *
 * Error bounds are relative, in units of u^2, where u = 2^-WORD_BITS. They hold while the operands
 * and the result are large enough for their low words to be normal.
 *
 * add, sub, mul and div each come in two forms. The _ieee form gives IEEE 754's infinities, NaN and
 * signed zeros, as all other operations do. The _finite form is faster because it does not: an
 * infinite operand, an overflow or an extreme divisor gives NaN, and a zero may lose its sign.
 *
 * The plain names are the _ieee forms, or the _finite ones if FPMAP_FINITE_PAIRS is defined. The
 * other functions never use the plain names, so that macro does not change them.
 */
#define PAIR_T PAIR(t)
#define WORD_T WORD(t)

#include "transforms.h"

#include "add.h"
#include "mul.h"
#include "order.h"
#include "reduce.h"
#include "series.h"

#include "div.h"
#include "exp.h"
#include "fma.h"
#include "sqrt.h"

#include "atan.h"
#include "log.h"
#include "trig.h"

#if defined(FPMAP_FINITE_PAIRS)
#define PAIR_PLAIN_FORM(name) PAIR(name##_finite)
#else
#define PAIR_PLAIN_FORM(name) PAIR(name##_ieee)
#endif

#define PAIR_PLAIN(name)                                                                           \
    FPMAP_INLINE PAIR_T PAIR(name)(PAIR_T x, PAIR_T y)                                             \
    {                                                                                              \
        return PAIR_PLAIN_FORM(name)(x, y);                                                        \
    }

PAIR_PLAIN(add)
PAIR_PLAIN(sub)
PAIR_PLAIN(mul)
PAIR_PLAIN(div)

#define FORMAT(name) PAIR(name)
#define FORMAT_INLINE FPMAP_INLINE
#include "../derived.h"

#undef PAIR
#undef PAIR_PLAIN
#undef PAIR_PLAIN_FORM
#undef PAIR_T
#undef PAIR_CONSTANT
#undef WORD
#undef WORD_T
#undef WORD_BITS
#undef WORD_MAX_EXPONENT
