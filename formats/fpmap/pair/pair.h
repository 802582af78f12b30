/*
 * Arithmetic on a pair of words, hi + lo, where hi is that sum rounded to a word. A template: ff.h
 * and dd.h define PAIR(name), PAIR_CONSTANT(NAME), WORD(name), WORD_BITS and WORD_MAX_EXPONENT.
 *
 * Error bounds are relative, in units of u^2, where u = 2^-WORD_BITS. They hold while the operands
 * and the result are large enough for their low words to be normal.
 *
 * add, sub, mul and div spend nothing on special values: an infinite operand, an overflow or a zero
 * divisor gives NaN, and a zero may lose its sign. Their _ieee forms, and all other operations,
 * follow IEEE 754.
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

#define FORMAT(name) PAIR(name)
#define FORMAT_INLINE FPMAP_INLINE
#include "../derived.h"

#undef PAIR
#undef PAIR_T
#undef PAIR_CONSTANT
#undef WORD
#undef WORD_T
#undef WORD_BITS
#undef WORD_MAX_EXPONENT
