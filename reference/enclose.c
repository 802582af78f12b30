#include "reference/enclose.h"

#include "formats/composed.h"
#include "formats/scoped.h"

/* Reducing an angle takes as many bits of pi as the angle has before its point. */
enum {
    ANGLE_EXPONENT_LIMIT = 40000
};

typedef int Unary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int Binary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

/* Takes in a value that was rounded down, and the next above it if that was inexact. */
static void take_in(mpfi_ptr result, mpfr_ptr value, int inexact, bool first)
{
    if (first || mpfr_nan_p(value) || mpfr_less_p(value, &result->left)) {
        mpfr_set(&result->left, value, MPFR_RNDD);
    }
    if (inexact) {
        mpfr_nextabove(value);
    }
    if (first || mpfr_greater_p(value, &result->right)) {
        mpfr_set(&result->right, value, MPFR_RNDU);
    }
}

void enclose_sign_zeros(mpfi_ptr x)
{
    if (mpfr_zero_p(&x->left)) {
        mpfr_set_zero(&x->left, 1);
    }
    if (mpfr_zero_p(&x->right)) {
        mpfr_set_zero(&x->right, -1);
    }
}

static int count_ends(mpfi_srcptr x)
{
    return interval_is_point(x) ? 1 : 2;
}

/* A zero is +0, since a real number has no other. */
static mpfr_srcptr end_of(mpfi_srcptr x, int end, mpfr_ptr zero)
{
    mpfr_srcptr value = end ? &x->right : &x->left;
    mpfr_set_zero(zero, 1);
    return mpfr_zero_p(value) ? zero : value;
}

void enclose_monotone(mpfi_ptr result, mpfi_srcptr x, Unary *function)
{
    MPFR_DECL_INIT(zero, 2);
    SCOPED_MPFR(value, mpfi_get_prec(result));
    for (int end = 0; end < count_ends(x); end++) {
        take_in(result, value, function(value, end_of(x, end, zero), MPFR_RNDD), end == 0);
    }
    enclose_sign_zeros(result);
}

/* For a function whose extremes over the box are at its corners. */
static Enclosure over_corners(mpfi_ptr result, mpfi_srcptr x, mpfi_srcptr y, Binary *function)
{
    MPFR_DECL_INIT(zero, 2);
    SCOPED_MPFR(value, mpfi_get_prec(result));
    for (int i = 0; i < count_ends(x); i++) {
        for (int k = 0; k < count_ends(y); k++) {
            const int inexact = function(value, end_of(x, i, zero), end_of(y, k, zero), MPFR_RNDD);
            take_in(result, value, inexact, i + k == 0);
        }
    }
    enclose_sign_zeros(result);
    return ENCLOSED;
}

static void init_like(mpfi_ptr scratch, mpfi_srcptr model)
{
    mpfi_init2(scratch, mpfi_get_prec(model));
}

/* At a singular point, which x may only seem to reach. */
static Enclosure singular(mpfi_srcptr x)
{
    return interval_is_point(x) ? UNDEFINED : UNDECIDED;
}

Enclosure enclose_add(mpfi_ptr result, const mpfi_srcptr *x)
{
    mpfi_add(result, x[0], x[1]);
    return ENCLOSED;
}

Enclosure enclose_sub(mpfi_ptr result, const mpfi_srcptr *x)
{
    mpfi_sub(result, x[0], x[1]);
    return ENCLOSED;
}

Enclosure enclose_mul(mpfi_ptr result, const mpfi_srcptr *x)
{
    if (!mpfi_bounded_p(x[0]) || !mpfi_bounded_p(x[1])) {
        return over_corners(result, x[0], x[1], mpfr_mul);
    }
    mpfi_mul(result, x[0], x[1]);
    return ENCLOSED;
}

Enclosure enclose_div(mpfi_ptr result, const mpfi_srcptr *x)
{
    if (mpfi_has_zero(x[1])) {
        return singular(x[1]);
    }
    if (!mpfi_bounded_p(x[0]) || !mpfi_bounded_p(x[1])) {
        return over_corners(result, x[0], x[1], mpfr_div);
    }
    mpfi_div(result, x[0], x[1]);
    return ENCLOSED;
}

Enclosure enclose_fma(mpfi_ptr result, const mpfi_srcptr *x)
{
    enclose_mul(result, x);
    mpfi_add(result, result, x[2]);
    return ENCLOSED;
}

static bool holds_whole_number(mpfi_srcptr x)
{
    SCOPED_MPFR(whole, mpfi_get_prec(x));
    mpfr_ceil(whole, &x->left);
    return mpfr_lessequal_p(whole, &x->right);
}

Enclosure enclose_pow(mpfi_ptr result, const mpfi_srcptr *x)
{
    mpfi_srcptr base = x[0];
    mpfi_srcptr power = x[1];
    const bool whole = interval_is_point(power) && mpfr_integer_p(&power->left);
    if (mpfi_has_zero(base) && mpfr_sgn(&power->left) <= 0 && !mpfi_is_zero(power)) {
        return mpfr_sgn(&power->right) < 0 ? singular(base) : UNDECIDED;
    }
    if (mpfr_sgn(&base->left) < 0 && !whole) {
        return mpfr_sgn(&base->right) < 0 && !holds_whole_number(power) ? UNDEFINED : UNDECIDED;
    }
    over_corners(result, base, power, mpfr_pow);
    if (mpfi_has_zero(base) && !mpfi_is_zero(power)) {
        mpfi_put_si(result, 0);
    }
    return ENCLOSED;
}

static bool is_reducible(mpfr_srcptr angle)
{
    return mpfr_zero_p(angle) ||
           (mpfr_regular_p(angle) && mpfr_get_exp(angle) < ANGLE_EXPONENT_LIMIT);
}

/* MPFI finds an angle's quadrant at a precision that grows with its exponent, however negative. */
static void apply_to_angle(mpfi_ptr result, mpfi_srcptr x, int (*function)(mpfi_ptr, mpfi_srcptr))
{
    if (function != mpfi_cos && mpfr_cmp_si(&x->left, -1) > 0 && mpfr_cmp_si(&x->right, 1) < 0) {
        enclose_monotone(result, x, function == mpfi_sin ? mpfr_sin : mpfr_tan);
        return;
    }
    mpfi_t wider;
    init_like(wider, x);
    mpfi_set(wider, x);
    for (int side = -1; side <= 1; side += 2) {
        mpfr_ptr end = side < 0 ? &wider->left : &wider->right;
        if (mpfr_regular_p(end) && mpfr_get_exp(end) < -ANGLE_EXPONENT_LIMIT) {
            mpfr_set_si_2exp(end, side, -ANGLE_EXPONENT_LIMIT, MPFR_RNDN);
        }
    }
    function(result, wider);
    mpfi_clear(wider);
}

static Enclosure of_angle(mpfi_ptr result, mpfi_srcptr x, int (*function)(mpfi_ptr, mpfi_srcptr))
{
    if (!is_reducible(&x->left) || !is_reducible(&x->right)) {
        mpfr_set_overflow();
        return mpfi_bounded_p(x) ? UNDECIDED : singular(x);
    }
    MPFR_DECL_INIT(width, 32);
    mpfr_sub(width, &x->right, &x->left, MPFR_RNDU);
    if (mpfr_cmp_ui(width, 3) > 0) {
        mpfi_interv_si(result, -1, 1);
        return function == mpfi_tan ? UNDECIDED : ENCLOSED;
    }
    apply_to_angle(result, x, function);
    return mpfi_bounded_p(result) ? ENCLOSED : UNDECIDED;
}

Enclosure enclose_sin(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_angle(result, x[0], mpfi_sin);
}

Enclosure enclose_cos(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_angle(result, x[0], mpfi_cos);
}

Enclosure enclose_tan(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_angle(result, x[0], mpfi_tan);
}

/* At a whole number the result is exact, and an interval round pi would never show that. */
static Enclosure of_half_turns(mpfi_ptr result, mpfi_srcptr x, Unary *at_quarter,
                               Enclose *otherwise)
{
    mpfi_t angle;
    init_like(angle, x);
    mpfi_mul_2ui(angle, x, 1);
    Enclosure enclosure = ENCLOSED;
    if (interval_is_point(angle) && mpfr_integer_p(&angle->left)) {
        enclose_monotone(result, x, at_quarter);
    } else {
        mpfi_const_pi(angle);
        mpfi_mul(angle, angle, x);
        enclosure = otherwise(result, (mpfi_srcptr[]){angle});
    }
    mpfi_clear(angle);
    return enclosure;
}

Enclosure enclose_sinpi(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_half_turns(result, x[0], composed_sinpi, enclose_sin);
}

Enclosure enclose_cospi(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_half_turns(result, x[0], composed_cospi, enclose_cos);
}

Enclosure enclose_atan2(mpfi_ptr result, const mpfi_srcptr *x)
{
    const bool on_cut = mpfr_sgn(&x[0]->left) < 0 && mpfr_sgn(&x[0]->right) >= 0;
    const bool near_origin =
        mpfi_has_zero(x[0]) && mpfi_has_zero(x[1]) && !(mpfi_is_zero(x[0]) && mpfi_is_zero(x[1]));
    return near_origin || (on_cut && mpfr_sgn(&x[1]->left) < 0)
               ? UNDECIDED
               : over_corners(result, x[0], x[1], mpfr_atan2);
}

Enclosure enclose_hypot(mpfi_ptr result, const mpfi_srcptr *x)
{
    mpfi_t sizes[2];
    for (int i = 0; i < 2; i++) {
        init_like(sizes[i], x[i]);
        mpfi_abs(sizes[i], x[i]);
    }
    over_corners(result, sizes[0], sizes[1], mpfr_hypot);
    mpfi_clear(sizes[0]);
    mpfi_clear(sizes[1]);
    return ENCLOSED;
}

Enclosure enclose_min(mpfi_ptr result, const mpfi_srcptr *x)
{
    return over_corners(result, x[0], x[1], mpfr_min);
}

Enclosure enclose_max(mpfi_ptr result, const mpfi_srcptr *x)
{
    return over_corners(result, x[0], x[1], mpfr_max);
}

Enclosure enclose_fdim(mpfi_ptr result, const mpfi_srcptr *x)
{
    return over_corners(result, x[0], x[1], mpfr_dim);
}

Enclosure enclose_copysign(mpfi_ptr result, const mpfi_srcptr *x)
{
    const bool negative = mpfr_sgn(&x[1]->left) < 0;
    mpfi_abs(result, x[0]);
    if (negative) {
        mpfi_neg(result, result);
    }
    return negative && mpfr_sgn(&x[1]->right) >= 0 ? UNDECIDED : ENCLOSED;
}

/* x - n y, where n is their quotient made whole. */
static Enclosure left_over(mpfi_ptr result, const mpfi_srcptr *x, Unary *make_whole)
{
    mpfi_t quotient;
    init_like(quotient, result);
    Enclosure enclosure = enclose_div(quotient, x);
    if (enclosure == ENCLOSED) {
        enclose_monotone(result, quotient, make_whole);
        enclosure = interval_is_point(result) ? ENCLOSED : UNDECIDED;
        mpfi_mul(quotient, result, x[1]);
        mpfi_sub(result, x[0], quotient);
    }
    mpfi_clear(quotient);
    return enclosure;
}

Enclosure enclose_fmod(mpfi_ptr result, const mpfi_srcptr *x)
{
    return left_over(result, x, mpfr_rint_trunc);
}

Enclosure enclose_remainder(mpfi_ptr result, const mpfi_srcptr *x)
{
    return left_over(result, x, mpfr_rint_roundeven);
}

Enclosure enclose_floored_remainder(mpfi_ptr result, const mpfi_srcptr *x)
{
    return left_over(result, x, mpfr_rint_floor);
}

/* Between two poles it turns once, where the digamma function changes sign. */
static Enclosure of_gamma(mpfi_ptr result, mpfi_srcptr x, Unary *function)
{
    if (mpfr_sgn(&x->left) <= 0 && holds_whole_number(x)) {
        return singular(x);
    }
    if (!interval_is_point(x) && mpfr_cmp_ui(&x->left, 2) < 0) {
        MPFR_DECL_INIT(before, 16);
        MPFR_DECL_INIT(after, 16);
        mpfr_digamma(before, &x->left, MPFR_RNDN);
        mpfr_digamma(after, &x->right, MPFR_RNDN);
        if (mpfr_sgn(before) != mpfr_sgn(after)) {
            return UNDECIDED;
        }
    }
    enclose_monotone(result, x, function);
    return ENCLOSED;
}

static int log_of_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    int sign = 0;
    return mpfr_lgamma(result, &sign, x, rounding);
}

Enclosure enclose_tgamma(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_gamma(result, x[0], mpfr_gamma);
}

Enclosure enclose_lgamma(mpfi_ptr result, const mpfi_srcptr *x)
{
    return of_gamma(result, x[0], log_of_gamma);
}
