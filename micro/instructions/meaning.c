#include "micro/instructions/meaning.h"

#include <string.h>

#include "micro/instructions/limbs.h"

static int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_ui_div(result, 1, x, rounding);
}

/* AMD's sine and cosine take turns, not radians. */
static mpfr_ptr to_radians(mpfr_ptr radians, mpfr_srcptr turns)
{
    mpfr_const_pi(radians, MPFR_RNDN);
    mpfr_mul(radians, radians, turns, MPFR_RNDN);
    mpfr_mul_2ui(radians, radians, 1, MPFR_RNDN);
    return radians;
}

static int sine_of_turns(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_sin(result, to_radians(result, x), rounding);
}

static int cosine_of_turns(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_cos(result, to_radians(result, x), rounding);
}

static int pick(mpfr_ptr result, bool first, mpfr_srcptr x, mpfr_srcptr y)
{
    return mpfr_set(result, first ? x : y, MPFR_RNDN);
}

static mpfr_ptr negated(mpfr_ptr result, mpfr_srcptr x)
{
    mpfr_neg(result, x, MPFR_RNDN);
    return result;
}

static int with_both_signs(mpfr_ptr result, bool first, mpfr_srcptr x, mpfr_srcptr y)
{
    return mpfr_setsign(result, first ? x : y, !mpfr_signbit(x) != !mpfr_signbit(y), MPFR_RNDN);
}

#define BINARY(name, value)                                                                        \
    static int name(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y,                                 \
                    mpfr_rnd_t rounding G_GNUC_UNUSED)                                             \
    {                                                                                              \
        return value;                                                                              \
    }

BINARY(least_of_negated, mpfr_min(result, negated(result, x), y, MPFR_RNDN))
BINARY(greatest_of_negated, mpfr_max(result, negated(result, x), y, MPFR_RNDN))
BINARY(least_magnitude, with_both_signs(result, mpfr_cmpabs(x, y) < 0, x, y))
BINARY(greatest_magnitude, with_both_signs(result, mpfr_cmpabs(x, y) > 0, x, y))
BINARY(sign_onto, mpfr_copysign(result, y, x, MPFR_RNDN))
BINARY(is_less, mpfr_set_ui(result, mpfr_less_p(x, y) != 0, MPFR_RNDN))
BINARY(by_sign_of_y, pick(result, mpfr_signbit(y), x, y))
BINARY(by_sign_of_x, pick(result, mpfr_sgn(x) < 0, x, y))
BINARY(if_finite, pick(result, !mpfr_number_p(x), x, y))

/* Sums and products stay below 1, so that saturation leaves them alone. */
#define SUM .x = {-2, -2}, .y = {-3, -3}, .undo = UNDO_NEGATE, .extreme = EXTREME_X | EXTREME_Y
#define ANY .judged = {-6, 6}
#define ROOT .x = {0, 1}, .extreme = EXTREME_X, .at_both_ends = true, ANY, .positive = true
#define CHOICE .x = {-1, -1}, .y = {-1, -1}, ANY
#define INTEGER(function, arity) FEED_FIRST, .integer = (function), .integer_arity = (arity)

static const Meaning meanings[] = {
    {"add", NULL, FEED_FIRST, .binary = mpfr_add, SUM, ANY},
    {"sub", NULL, FEED_FIRST, .binary = mpfr_sub, SUM, ANY},
    {"mul", NULL, FEED_FIRST, .binary = mpfr_mul, .x = {-3, -3}, .undo = UNDO_INVERT,
     .extreme = EXTREME_X, ANY},
    {"fma", NULL, FEED_FIRST, .ternary = mpfr_fma, .x = {-2, -2}, .y = {-3, -3},
     .extreme = EXTREME_Y, ANY},
    {"mul-add", "fma", FEED_FIRST, .ternary = mpfr_fma, ANY, .positive = true},
    {"div", NULL, FEED_SECOND, .binary = mpfr_div, .extreme = EXTREME_Y, .at_both_ends = true, ANY},
    {"rcp", NULL, FEED_LINKED, .unary = reciprocal, .extreme = EXTREME_X, .at_both_ends = true,
     ANY},
    {"sqrt", NULL, FEED_LINKED, .unary = mpfr_sqrt, ROOT},
    {"rsqrt", NULL, FEED_LINKED, .unary = mpfr_rec_sqrt, ROOT},
    {"sin", NULL, FEED_LINKED, .unary = mpfr_sin, .x = {-1, -1}, .judged = {-2, 0}},
    {"cos", NULL, FEED_LINKED, .unary = mpfr_cos, .x = {-1, -1}, .judged = {-6, -1}},
    {"sin-turns", "sin", FEED_LINKED, .unary = sine_of_turns, .x = {-4, -4}, .judged = {-5, -3}},
    {"cos-turns", "cos", FEED_LINKED, .unary = cosine_of_turns, .x = {-4, -4}, .judged = {-8, -4}},
    {"ex2", NULL, FEED_LINKED, .unary = mpfr_exp2, .judged = {-6, 2}},
    {"exp", NULL, FEED_LINKED, .unary = mpfr_exp, .judged = {-6, 2}},
    {"lg2", NULL, FEED_LINKED, .unary = mpfr_log2, .x = {1, 6}, .judged = {1, 12},
     .positive = true},
    {"tanh", NULL, FEED_LINKED, .unary = mpfr_tanh, .x = {-1, 0}, .judged = {-2, 1}},
    {"min", NULL, FEED_FIRST, .binary = mpfr_min, CHOICE},
    {"max", NULL, FEED_FIRST, .binary = mpfr_max, CHOICE},
    {"min-negated", "min", FEED_FIRST, .binary = least_of_negated, CHOICE},
    {"max-negated", "max", FEED_FIRST, .binary = greatest_of_negated, CHOICE},
    {"min-magnitude", "min", FEED_FIRST, .binary = least_magnitude, CHOICE},
    {"max-magnitude", "max", FEED_FIRST, .binary = greatest_magnitude, CHOICE},
    {"abs", NULL, FEED_LINKED, .unary = mpfr_abs, ANY},
    {"neg", NULL, FEED_LINKED, .unary = mpfr_neg, ANY},
    {"copysign", NULL, FEED_FIRST, .binary = sign_onto, CHOICE},
    {"set", NULL, FEED_FIRST, .binary = is_less, CHOICE, .reaches_zero = true},
    {"setp", NULL, FEED_FIRST, .binary = mpfr_max, CHOICE, .selects = true},
    {"testp", NULL, FEED_FIRST, .binary = if_finite, CHOICE, .selects = true},
    {"selp", NULL, FEED_FIRST, .binary = by_sign_of_y, CHOICE, .selects = true},
    {"slct", NULL, FEED_FIRST, .binary = by_sign_of_x, CHOICE, .selects = true},
    {"cvt", NULL, FEED_LINKED, .unary = mpfr_set, .x = {0, 6}, .judged = {-6, 62}},
    {"atom.global", "atom", FEED_GLOBAL, .binary = mpfr_add, SUM, ANY},
    {"atom.shared", "atom", FEED_SHARED, .binary = mpfr_add, SUM, ANY},
    {"mma", NULL, FEED_MATRIX, .x = {6, 6}, .y = {-2, -1}, .undo = UNDO_NEGATE},
    {"integer add", "add", INTEGER(limbs_add, 2)},
    {"integer sub", "sub", INTEGER(limbs_sub, 2)},
    {"mul.lo", "mul", INTEGER(limbs_mul_low, 2)},
    {"mul.hi", "mul", FEED_LINKED, .integer = limbs_mul_high, .integer_arity = 2},
    {"mad.lo", "mad", INTEGER(limbs_mad_low, 3)},
    {"mad.hi", "mad", INTEGER(limbs_mad_high, 3)},
    {"mad.wide", "mad", INTEGER(limbs_mad_wide, 2)},
    {"add.cc", "add", INTEGER(limbs_add_carry_back, 2)},
    {"addc.cc", "add", INTEGER(limbs_add_carrying, 2)},
    {"subc.cc", "sub", INTEGER(limbs_sub_borrowing, 2)},
    {"madc.lo.cc", "mad", INTEGER(limbs_mad_low_carrying, 2)},
    {"madc.hi.cc", "mad", INTEGER(limbs_mad_high_carrying, 2)},
    {"madc.wide", "mad", INTEGER(limbs_mad_wide_carrying, 2), .even_y = true},
};

const Meaning *meaning_find(const char *name)
{
    const Meaning *meaning = meanings;
    while (strcmp(meaning->name, name) != 0) {
        meaning++;
        g_assert(meaning < meanings + G_N_ELEMENTS(meanings));
    }
    return meaning;
}

int meaning_arity(const Meaning *meaning)
{
    if (meaning->integer) {
        return meaning->integer_arity;
    }
    return meaning->unary ? 1 : meaning->binary ? 2 : 3;
}

int meaning_apply(const Meaning *meaning, mpfr_ptr result, const mpfr_srcptr *operands)
{
    if (meaning->unary) {
        return meaning->unary(result, operands[0], MPFR_RNDZ);
    }
    if (meaning->binary) {
        return meaning->binary(result, operands[0], operands[1], MPFR_RNDZ);
    }
    return meaning->ternary(result, operands[0], operands[1], operands[2], MPFR_RNDZ);
}
