#include "tests/support/property.h"

#include "tests/support/check.h"

#define MPFR(function) ((void (*)(void))mpfr_##function)
#define OWN(function) ((void (*)(void))function)
#define EXACT CORRECTLY_ROUNDED

static int compare(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding)
{
    const bool answers[] = {mpfr_less_p(x, y),         mpfr_lessequal_p(x, y), mpfr_greater_p(x, y),
                            mpfr_greaterequal_p(x, y), mpfr_equal_p(x, y),     !mpfr_equal_p(x, y)};
    long bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        bits |= (long)answers[i] << i;
    }
    return mpfr_set_si(result, bits, rounding);
}

/* IEEE 754 keeps the sign of a zero here, and MPFR does not. */
static int reciprocal_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, rounding)
                          : mpfr_rec_sqrt(result, x, rounding);
}

const Property properties[] = {
    {"add", 2, MPFR(add), hard_add, {EXACT, 2, EXACT}, false},
    {"sub", 2, MPFR(sub), hard_sub, {EXACT, 2, EXACT}, false},
    {"mul", 2, MPFR(mul), hard_mul, {EXACT, 5, EXACT}, false},
    {"add_finite", 2, MPFR(add), hard_add, {0, 2, 0}, true},
    {"sub_finite", 2, MPFR(sub), hard_sub, {0, 2, 0}, true},
    {"mul_finite", 2, MPFR(mul), hard_mul, {0, 5, 0}, true},
    {"fma", 3, MPFR(fma), hard_fma, {EXACT, 4, EXACT}, false},
    {"div", 2, MPFR(div), hard_div, {EXACT, 10, EXACT}, false},
    {"div_finite", 2, MPFR(div), hard_div, {0, 10, 0}, true},
    {"sqrt", 1, MPFR(sqrt), hard_sqrt, {EXACT, 7, EXACT}, false},
    {"exp", 1, MPFR(exp), hard_exp, {2.5, 4, 0.51}, false},
    {"compare", 2, OWN(compare), hard_compare, {EXACT, EXACT, EXACT}, false},
    {"abs", 1, MPFR(abs), hard_atan, {EXACT, EXACT, EXACT}, false},
    {"floor", 1, MPFR(rint_floor), hard_floor, {EXACT, EXACT, EXACT}, false},
    {"min", 2, MPFR(min), hard_compare, {0, EXACT, EXACT}, false},
    {"max", 2, MPFR(max), hard_compare, {0, EXACT, EXACT}, false},
    {"rsqrt", 1, OWN(reciprocal_root), hard_sqrt, {0, 12, 0.51}, false},
    {"log", 1, MPFR(log), hard_log, {0, 16, 0.51}, false},
    {"sin", 1, MPFR(sin), hard_angle, {0, 20, 0.51}, false},
    {"cos", 1, MPFR(cos), hard_angle, {0, 20, 0.51}, false},
    {"tan", 1, MPFR(tan), hard_angle, {0, 40, 0.51}, false},
    {"atan", 1, MPFR(atan), hard_atan, {0, 24, 0.51}, false},
    {"pow", 2, MPFR(pow), hard_pow, {0, 1, 0.51}, false}, /* a pair's, in (4 + 21 |y ln x|) u^2 */
    {0},
};

static int apply(const Property *property, mpfr_ptr result, const mpfr_srcptr *x,
                 mpfr_rnd_t rounding)
{
    typedef int Unary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    typedef int Binary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    typedef int Ternary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    if (property->draw == hard_angle && mpfr_regular_p(x[0]) && mpfr_get_exp(x[0]) > 1024) {
        mpfr_set_nan(result); /* past the documented limit */
        return 0;
    }
    switch (property->arity) {
    case 1:
        return ((Unary *)property->mpfr)(result, x[0], rounding);
    case 2:
        return ((Binary *)property->mpfr)(result, x[0], x[1], rounding);
    default:
        return ((Ternary *)property->mpfr)(result, x[0], x[1], x[2], rounding);
    }
}

/* MPFR's own answer at the format's precision and range, with no help from the product's code. */
static void round_correctly(mpfr_ptr expected, const Trial *trial, const mpfr_srcptr *operands)
{
    const Format *format = &trial->format;
    int ternary = apply(trial->property, expected, operands, MPFR_RNDN);
    if (format->encoding == ENCODING_IEEE) {
        mpfr_set_emin(3 - format->exponent - format->bits);
        mpfr_set_emax(format->exponent + 1);
        ternary = mpfr_check_range(expected, ternary, MPFR_RNDN);
        mpfr_subnormalize(expected, ternary, MPFR_RNDN);
        mpfr_set_emin(MPFR_EMIN_DEFAULT);
        mpfr_set_emax(MPFR_EMAX_DEFAULT);
    }
}

static bool is_same(mpfr_srcptr a, mpfr_srcptr b)
{
    return mpfr_nan_p(a) ? mpfr_nan_p(b)
                         : mpfr_equal_p(a, b) && !mpfr_signbit(a) == !mpfr_signbit(b);
}

/* Whether a number is too small to have all the format's bits, with some to spare. */
static bool is_tiny(const Trial *trial, mpfr_srcptr x)
{
    const Format *format = &trial->format;
    const long margin = format->encoding == ENCODING_PAIR ? 4 : 1;
    return mpfr_regular_p(x) &&
           mpfr_get_exp(x) - 1 < format_least_full_exponent(format, trial->flush_to_zero) + margin;
}

/* Whether a number is within four of a word's last places of the overflow threshold. */
static bool is_at_threshold(const Format *format, mpfr_srcptr x)
{
    if (!mpfr_regular_p(x) || labs(mpfr_get_exp(x) - format->exponent - 1) > 1) {
        return false;
    }
    const int bits = format->encoding == ENCODING_PAIR ? format->bits / 2 : 24;
    long exponent = 0;
    const double fraction = fabs(mpfr_get_d_2exp(&exponent, x, MPFR_RNDZ));
    return fabs(ldexp(fraction, (int)(exponent - format->exponent - 1)) - 1) < ldexp(4, -bits);
}

/* A subnormal result may be off by a few of the smallest number, or if flushed, the smallest
 * normal. */
static bool is_near_underflow(const Trial *trial, mpfr_srcptr truth, mpfr_ptr error)
{
    const long least =
        trial->flush_to_zero ? 1 - trial->format.exponent : format_least_exponent(&trial->format);
    return is_tiny(trial, truth) &&
           (mpfr_zero_p(error) || (mpfr_regular_p(error) && mpfr_get_exp(error) <= least + 8));
}

/*
 * The relative error that a pair's tiny operands excuse: a few of their last places, which are
 * subnormal, and never more than a few of a word's.
 */
static double tiny_operand_allowance(const Trial *trial, const mpfr_srcptr *operands)
{
    const Format *format = &trial->format;
    double allowance = 0;
    for (int k = 0; k < trial->property->arity; k++) {
        if (is_tiny(trial, operands[k])) {
            const long bits = mpfr_get_exp(operands[k]) - format_least_exponent(format);
            allowance = fmax(allowance, ldexp(8, -(int)MAX(bits, format->bits / 2)));
        }
    }
    return allowance;
}

/* A pair's underflow keeps its sign, unless it is what an fma's terms leave when they cancel. */
static bool has_wrong_zero(const Trial *trial, const mpfr_srcptr *operands, mpfr_srcptr result,
                           mpfr_srcptr truth)
{
    const bool promised = trial->format.encoding == ENCODING_PAIR && !trial->finite_only &&
                          !trial->property->pair_lacks_specials &&
                          (trial->property->arity < 3 || mpfr_zero_p(operands[2]));
    return promised && mpfr_zero_p(result) && !mpfr_signbit(result) != !mpfr_signbit(truth);
}

/* Whether the high word of a pair is infinite, or in the top two binades. */
static bool is_huge(const Format *format, mpfr_srcptr x)
{
    const Format word = *format_word(format);
    MPFR_DECL_INIT(high, 256);
    mpfr_set(high, x, MPFR_RNDN);
    encoding_round(&word, high);
    return mpfr_inf_p(high) || (mpfr_regular_p(high) && mpfr_get_exp(high) >= format->exponent);
}

/* The error in units of the bound's; infinite if a special value is wrong. */
static double bounded_error(const Trial *trial, const mpfr_srcptr *operands, mpfr_srcptr result,
                            mpfr_ptr truth)
{
    const Format *format = &trial->format;
    const bool pair = format->encoding == ENCODING_PAIR;
    const bool lenient = pair && trial->property->pair_lacks_specials;
    if (lenient && trial->property->draw == hard_div && is_huge(format, operands[1])) {
        return mpfr_nan_p(result) ? 0 : HUGE_VAL;
    }
    apply(trial->property, truth, operands, MPFR_RNDN);
    if (is_at_threshold(format, truth)) {
        const bool overflowed = mpfr_inf_p(result) && mpfr_sgn(result) == mpfr_sgn(truth);
        if (overflowed || !pair || lenient || trial->finite_only) {
            return 0;
        }
    } else if (mpfr_regular_p(truth) && mpfr_get_exp(truth) > format->exponent + 1) {
        mpfr_set_inf(truth, mpfr_sgn(truth));
    }
    if (!mpfr_regular_p(truth)) {
        const bool like = mpfr_zero_p(truth) ? mpfr_zero_p(result) : !mpfr_number_p(result);
        return is_same(result, truth) || (lenient && like) ? 0 : HUGE_VAL;
    }
    MPFR_DECL_INIT(error, 64);
    mpfr_sub(error, result, truth, MPFR_RNDN);
    if (is_near_underflow(trial, truth, error)) {
        return has_wrong_zero(trial, operands, result, truth) ? HUGE_VAL : 0;
    }
    if (pair) {
        mpfr_div(error, error, truth, MPFR_RNDN);
        if (fabs(mpfr_get_d(error, MPFR_RNDN)) < tiny_operand_allowance(trial, operands)) {
            return 0;
        }
    }
    if (pair && trial->property->draw == hard_pow) {
        const double logarithm = log(fabs(mpfr_get_d(truth, MPFR_RNDN)));
        mpfr_div_d(error, error, 4 + 21 * fabs(logarithm), MPFR_RNDN);
    }
    mpfr_mul_2si(error, error, format->bits - (pair ? 0 : mpfr_get_exp(truth)), MPFR_RNDN);
    return mpfr_number_p(error) ? fabs(mpfr_get_d(error, MPFR_RNDN)) : HUGE_VAL;
}

/* A pair's low word must be at most half a unit in the last place of its high word, and 0 beside a
 * special value. */
static bool is_normalised(const Trial *trial, const guint8 *bytes)
{
    const Format *format = &trial->format;
    if (format->encoding != ENCODING_PAIR) {
        return true;
    }
    const Format word = *format_word(format);
    MPFR_DECL_INIT(high, 53);
    MPFR_DECL_INIT(low, 53);
    encoding_load(&word, high, bytes);
    encoding_load(&word, low, bytes + word.size);
    if (!mpfr_regular_p(high) || mpfr_zero_p(low)) {
        return mpfr_zero_p(low) || (!mpfr_number_p(high) && trial->property->pair_lacks_specials);
    }
    mpfr_abs(low, low, MPFR_RNDN);
    return mpfr_cmp_si_2exp(low, 1, mpfr_get_exp(high) - word.bits - 1) <= 0;
}

/* Flushing takes a subnormal low word even from an operation that is otherwise exact. */
static bool loses_low_word(const Trial *trial, mpfr_srcptr x)
{
    return trial->flush_to_zero && trial->property->bound[ENCODING_PAIR] == EXACT &&
           mpfr_regular_p(x) && mpfr_get_exp(x) - mpfr_min_prec(x) < 1 - trial->format.exponent;
}

/* Only the _finite forms are excused at both ends of the range, and flushing at the bottom. */
static bool is_exempt_operand(const Trial *trial, mpfr_srcptr x)
{
    if (trial->finite_only && !mpfr_regular_p(x)) {
        return true;
    }
    if (trial->format.encoding != ENCODING_PAIR) {
        return false;
    }
    const bool lenient = trial->property->pair_lacks_specials;
    return (lenient && is_at_threshold(&trial->format, x)) || loses_low_word(trial, x) ||
           ((lenient || trial->flush_to_zero) && is_tiny(trial, x));
}

static bool is_exempt(const Trial *trial, const mpfr_srcptr *operands)
{
    for (int k = 0; k < trial->property->arity; k++) {
        if (is_exempt_operand(trial, operands[k])) {
            return true;
        }
    }
    return false;
}

double property_error(const Trial *trial, const mpfr_srcptr *operands, const guint8 *bytes,
                      mpfr_ptr result, mpfr_ptr truth)
{
    double error = HUGE_VAL;
    encoding_load(&trial->format, result, bytes);
    if (is_exempt(trial, operands)) {
        return 0;
    }
    if (trial->property->bound[trial->format.encoding] == EXACT) {
        round_correctly(truth, trial, operands);
        error = is_same(result, truth) ? 0 : HUGE_VAL;
    } else {
        /* So that the truth does not itself underflow where an mpN does. */
        mpfr_set_emin(mpfr_get_emin_min());
        error = bounded_error(trial, operands, result, truth);
        mpfr_set_emin(MPFR_EMIN_DEFAULT);
    }
    if (trial->finite_only && !mpfr_regular_p(truth) &&
        (!mpfr_zero_p(truth) || mpfr_zero_p(result))) {
        return 0;
    }
    return is_normalised(trial, bytes) ? error : HUGE_VAL;
}
