/*
 * What generic.h needs of a pair. A template: the includer defines WORK(name), and all that
 * ../pair/pair.h asks for.
 *
 * A pair is its own working type, with the _ieee operations and no guard bits.
 */
#define FORMAT(name) PAIR(name)
#define WORD_T WORD(t)
#define WORK_T PAIR(t)
#define WORK_BITS (2 * WORD_BITS)
#define WORK_GUARDED 0
#define WORK_OF(name) PAIR(name)
#define WORK_IEEE(name) PAIR(name##_ieee)

FPMAP_INLINE WORK_T WORK(widen)(WORK_T x)
{
    return x;
}

FPMAP_INLINE WORK_T WORK(narrow)(WORK_T x)
{
    return x;
}

FPMAP_INLINE WORK_T WORK(from_f32)(float x)
{
    return PAIR(make)((WORD_T)x, 0);
}

FPMAP_INLINE float WORK(to_f32)(WORK_T x)
{
    return (float)x.hi;
}

FPMAP_INLINE int WORK(nearest_int)(WORK_T x)
{
    const WORD_T far = 1 << 20;
    return (int)WORD(rint)(WORD(max)(WORD(min)(x.hi, far), -far));
}

FPMAP_INLINE int WORK(word_exponent)(WORD_T word)
{
    if (WORD(is_normal)(word)) {
        return WORD(exponent)(word);
    }
    if (!WORD(is_finite)(word)) {
        return -LIBM_EXPONENT_OF_ZERO;
    }
    const WORD_T normal = WORD(mul_rn)(word, WORD(power_of_two)(WORD_BITS));
    return normal == 0 ? LIBM_EXPONENT_OF_ZERO : WORD(exponent)(normal) - WORD_BITS;
}

FPMAP_INLINE int WORK(exponent)(WORK_T x)
{
    return WORK(word_exponent)(x.hi);
}

FPMAP_INLINE bool WORK(is_nan)(WORK_T x)
{
    return PAIR(is_nan)(x);
}

FPMAP_INLINE bool WORK(is_negative)(WORK_T x)
{
    return PAIR(is_negative)(x);
}

FPMAP_INLINE bool WORK(is_smaller)(WORK_T x, WORK_T y)
{
    return PAIR(lt)(PAIR(abs)(x), PAIR(abs)(y));
}

FPMAP_INLINE WORK_T WORK(nan)(void)
{
    return PAIR(nan)();
}

FPMAP_INLINE WORK_T WORK(infinity)(void)
{
    return PAIR(make)(WORD(power_of_two)(WORD_MAX_EXPONENT + 1), 0);
}

FPMAP_INLINE WORK_T WORK(pi)(void)
{
    return PAIR(make)(2 * PAIR_CONSTANT(HALF_PI_1), 2 * PAIR_CONSTANT(HALF_PI_2));
}

FPMAP_INLINE WORK_T WORK(ln2)(void)
{
    return PAIR(make)(64 * PAIR_CONSTANT(EXP_STEP_1), 64 * PAIR_CONSTANT(EXP_STEP_2));
}

FPMAP_INLINE WORK_T WORK(ln10)(void)
{
    return PAIR(make)(PAIR_CONSTANT(LN10_1), PAIR_CONSTANT(LN10_2));
}

FPMAP_INLINE WORK_T WORK(ln10_error)(void)
{
    return PAIR(make)(PAIR_CONSTANT(LN10_3), 0);
}

FPMAP_INLINE WORK_T WORK(product_error)(WORK_T x, WORK_T y, WORK_T product)
{
    return PAIR(fma)(x, y, PAIR(neg)(product));
}

/* A low word that is rounded into the subnormal range may make a tie, which has to go to even. */
FPMAP_OUTLINE WORK_T WORK(ldexp)(WORK_T x, int power)
{
    const WORD_T hi = WORD(ldexp)(x.hi, power);
    return WORD(is_normal)(hi) ? PAIR(fast_two_sum)(hi, WORD(ldexp)(x.lo, power))
                               : PAIR(make)(hi, 0);
}

FPMAP_INLINE WORK_T WORK(trunc)(WORK_T x)
{
    const WORK_T size = PAIR(floor)(PAIR(abs)(x));
    return PAIR(is_negative)(x) ? PAIR(neg)(size) : size;
}

WORK_UNARY(exp, x)
{
    return PAIR(exp)(x);
}

WORK_UNARY(log, x)
{
    return PAIR(log)(x);
}

WORK_UNARY(atan, x)
{
    return PAIR(atan)(x);
}

WORK_BINARY(sine_in_quadrant, r, int, quadrant)
{
    return PAIR(sine_in_quadrant)(r, quadrant);
}

/* Adds a word to an integer whose last bit is worth 2^unit. */
FPMAP_INLINE void WORK(put_word)(fpmap_u32 *limbs, int n, int unit, WORD_T word)
{
    if (WORK(word_exponent)(word) != LIBM_EXPONENT_OF_ZERO) {
        const int last = WORK(word_exponent)(word) + 1 - WORD_BITS;
        const fpmap_u64 significand = (fpmap_u64)WORD(ldexp)(WORD(abs)(word), -last);
        fpmap_integer_adjust(limbs, n, significand, last - unit, word > 0);
    }
}

/* Takes the nearest word from such an integer, and leaves the size and the sign of the rest. */
FPMAP_INLINE WORD_T WORK(take_word)(fpmap_u32 *limbs, int n, int unit, bool *negative)
{
    const int last = fpmap_integer_length(limbs, n) - WORD_BITS;
    const fpmap_u64 high = fpmap_integer_bits(limbs, n, last + 31);
    const fpmap_u64 significand = ((high << 32 | fpmap_integer_bits(limbs, n, last - 1)) + 1) >> 1;
    const WORD_T size = WORD(ldexp)((WORD_T)significand, last + unit);
    const WORD_T word = *negative ? -size : size;
    *negative ^= fpmap_integer_adjust(limbs, n, significand, last, false);
    return word;
}

/* From the first bit of the high word to the last of the low one. */
FPMAP_INLINE int WORK(span)(WORK_T x)
{
    const int low = WORK(word_exponent)(x.lo);
    const bool below = low != LIBM_EXPONENT_OF_ZERO && low < WORK(exponent)(x);
    return WORD_BITS + (below ? WORK(exponent)(x) - low : 0);
}

/* The words of a pair may be any distance apart, so the integers may span the whole range. */
FPMAP_NEVER_INLINE WORK_T WORK(modulo_at)(const WORK_T *x, const WORK_T *y, bool nearest)
{
    fpmap_u32 rest[(2 * WORD_MAX_EXPONENT + 2 * WORD_BITS) / 32 + 2];
    fpmap_u32 divisor[sizeof rest / sizeof *rest];
    const int span = WORK(span)(*x) > WORK(span)(*y) ? WORK(span)(*x) : WORK(span)(*y);
    const int n = (span + 4) / 32 + 1;
    int filled = 0;
    FPMAP_ROLLED
    do {
        rest[filled] = 0;
        divisor[filled] = 0;
    } while (++filled < n);
    const int x_unit = WORK(exponent)(*x) + 5 - 32 * n;
    const int y_unit = WORK(exponent)(*y) + 3 - 32 * n;
    WORK(put_word)(rest, n, x_unit, x->hi);
    WORK(put_word)(rest, n, x_unit, x->lo);
    WORK(put_word)(divisor, n, y_unit, y->hi);
    WORK(put_word)(divisor, n, y_unit, y->lo);

    bool negative = fpmap_integer_modulo(rest, divisor, n, x_unit - y_unit, nearest);
    const WORD_T hi = WORK(take_word)(rest, n, y_unit - 1, &negative);
    return PAIR(fast_two_sum)(hi, WORK(take_word)(rest, n, y_unit - 1, &negative));
}

FPMAP_INLINE WORK_T WORK(difference)(WORK_T x, WORK_T y)
{
    return PAIR(sub_ieee)(x, y);
}

#include "generic.h"

FPMAP_INLINE WORK_T PAIR(round)(WORK_T x)
{
    return PAIR(round_away)(x);
}

/* pair/div.h has a helper of this name, which only C++ can overload. */
#if defined(__cplusplus)
FPMAP_INLINE WORK_T PAIR(remainder)(WORK_T x, WORK_T y)
{
    return PAIR(remainder_nearest)(x, y);
}
#endif

#undef FORMAT
#undef PAIR
#undef PAIR_CONSTANT
#undef WORD
#undef WORD_T
#undef WORD_BITS
#undef WORD_MAX_EXPONENT
#undef WORK_T
