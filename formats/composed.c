#include "formats/composed.h"

#include <math.h>
#include <stdbool.h>

#include <glib.h>

#include "formats/scoped.h"

enum {
    SPARE_BITS = 32,
    BESSEL_OVERFLOWS = 1000, /* beyond this, in every IEEE format */
    NEWTON_LIMIT = 60,
};

/* A temporary that can hold x, and has bits to spare over the result. */
#define WORK(name) SCOPED_MPFR(name, MAX(mpfr_get_prec(result), mpfr_get_prec(x)) + SPARE_BITS)

int composed_rcp(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_ui_div(result, 1, x, rounding);
}

/* MPFR's loses the sign of a zero. */
int composed_rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return (mpfr_zero_p(x) ? composed_rcp : mpfr_rec_sqrt)(result, x, rounding);
}

int composed_rcbrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(root);
    mpfr_cbrt(root, x, MPFR_RNDA);
    return composed_rcp(result, root, rounding);
}

int composed_rhypot(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding)
{
    WORK(length);
    mpfr_hypot(length, x, y, MPFR_RNDA);
    return composed_rcp(result, length, rounding);
}

int composed_logb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_regular_p(x) ? mpfr_set_si(result, mpfr_get_exp(x) - 1, rounding)
                             : mpfr_set_d(result, logb(mpfr_get_d(x, rounding)), rounding);
}

int composed_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    int sign = 0;
    return mpfr_lgamma(result, &sign, x, rounding);
}

/* x = n + r exactly, with |r| <= 1/2. Returns whether n is odd. */
static bool reduce_half_turns(mpfr_ptr r, mpfr_srcptr x)
{
    MPFR_DECL_INIT(one, 2);
    long n = 0;
    mpfr_set_ui(one, 1, MPFR_RNDN);
    mpfr_remquo(r, &n, x, one, MPFR_RNDN);
    return n & 1;
}

static int of_half_turns(Composed *function, mpfr_ptr result, mpfr_srcptr x, bool negated,
                         mpfr_rnd_t rounding)
{
    WORK(angle);
    mpfr_const_pi(angle, MPFR_RNDN);
    mpfr_mul(angle, angle, x, MPFR_RNDN);
    /* Only a right angle's sine reaches 1. */
    function(angle, angle, fabs(mpfr_get_d(x, MPFR_RNDZ)) == 0.5 ? MPFR_RNDA : MPFR_RNDZ);
    return mpfr_mul_si(result, angle, negated ? -1 : 1, rounding);
}

int composed_sinpi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(r);
    const bool odd = reduce_half_turns(r, x);
    return mpfr_zero_p(r) ? mpfr_copysign(result, r, x, rounding)
                          : of_half_turns(mpfr_sin, result, r, odd, rounding);
}

/* Toward a zero it is the sine of what is left, which keeps its relative accuracy. */
int composed_cospi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(r);
    const bool odd = reduce_half_turns(r, x);
    mpfr_abs(r, r, MPFR_RNDN);
    if (mpfr_nan_p(r) || mpfr_cmp_d(r, 0.25) < 0) {
        return of_half_turns(mpfr_cos, result, r, odd, rounding);
    }
    mpfr_d_sub(r, 0.5, r, MPFR_RNDN);
    return of_half_turns(mpfr_sin, result, r, odd && !mpfr_zero_p(r), rounding);
}

/* Far out erfc leaves MPFR's range, and 1 - 1/(2x^2) + 3/(2x^2)^2 - ... gains 32 bits a term. */
int composed_erfcx(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(square);
    WORK(factor);
    mpfr_prec_round(square, mpfr_get_prec(square) + SPARE_BITS, MPFR_RNDN);
    mpfr_sqr(square, x, MPFR_RNDN);
    if (mpfr_cmp_d(x, 0x1p20) <= 0) {
        mpfr_erfc(factor, x, MPFR_RNDN);
        mpfr_exp(square, square, MPFR_RNDN);
        return mpfr_mul(result, factor, square, rounding);
    }
    mpfr_set_ui(factor, 1, MPFR_RNDN);
    for (long n = mpfr_get_prec(factor) / 32; n > 0; n--) {
        mpfr_div(factor, factor, square, MPFR_RNDN);
        mpfr_mul_d(factor, factor, (double)n - 0.5, MPFR_RNDN);
        mpfr_ui_sub(factor, 1, factor, MPFR_RNDN);
    }
    mpfr_const_pi(square, MPFR_RNDN);
    mpfr_sqrt(square, square, MPFR_RNDN);
    mpfr_mul(square, square, x, MPFR_RNDN);
    return mpfr_div(result, factor, square, rounding);
}

int composed_normcdf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(scaled);
    mpfr_sqrt_ui(scaled, 2, MPFR_RNDN);
    mpfr_div(scaled, x, scaled, MPFR_RNDN);
    mpfr_neg(scaled, scaled, MPFR_RNDN);
    const int ternary = mpfr_erfc(result, scaled, rounding);
    mpfr_div_2ui(result, result, 1, rounding);
    return ternary;
}

/* Newton's method in doubles. In the tail it is on log erfc, which is nearly a parabola. */
static double guess_inverse(double value, bool tail)
{
    const double root_pi = sqrt(G_PI);
    double root = tail ? sqrt(-log(value)) : value;
    for (int step = 0; step < 8 && root < 26; step++) {
        const double slope = 2 / root_pi * exp(-root * root);
        root += tail ? log(erfc(root) / value) * erfc(root) / slope : (value - erf(root)) / slope;
    }
    return root < 26 ? root : sqrt(-log(value) - log(root * root_pi));
}

/* Solves erf(root) = x, or in the tail erfc(root) = x, for 0 < x <= 1/2, by Halley's method. */
static int solve_erf(mpfr_ptr result, mpfr_srcptr x, bool tail, mpfr_rnd_t rounding)
{
    WORK(root);
    WORK(step);
    WORK(scale);
    WORK(slope);
    mpfr_const_pi(scale, MPFR_RNDN);
    mpfr_rec_sqrt(scale, scale, MPFR_RNDN);
    mpfr_mul_si(scale, scale, tail ? -2 : 2, MPFR_RNDN);
    mpfr_set_d(root, guess_inverse(fmax(mpfr_get_d(x, MPFR_RNDN), 0x1p-1074), tail), MPFR_RNDN);
    bool settled = false;
    for (int round = 0; !settled && round < NEWTON_LIMIT; round++) {
        (tail ? mpfr_erfc : mpfr_erf)(step, root, MPFR_RNDN);
        mpfr_sub(step, step, x, MPFR_RNDN);
        mpfr_sqr(slope, root, MPFR_RNDN);
        mpfr_neg(slope, slope, MPFR_RNDN);
        mpfr_exp(slope, slope, MPFR_RNDN);
        mpfr_mul(slope, slope, scale, MPFR_RNDN);
        mpfr_fma(slope, root, step, slope, MPFR_RNDN);
        mpfr_div(step, step, slope, MPFR_RNDN);
        mpfr_sub(root, root, step, MPFR_RNDN);
        /* Each step triples the bits, less 18 for the steepest tail. */
        settled = !mpfr_regular_p(step) ||
                  3 * (mpfr_get_exp(root) - mpfr_get_exp(step)) > mpfr_get_prec(result) + 24;
    }
    return mpfr_set(result, root, rounding);
}

/* The root of erf = x and of erfc = rest, where one of them is small and exact. */
static int invert_erf(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr rest, bool negated,
                      mpfr_rnd_t rounding)
{
    if (mpfr_nan_p(x) || mpfr_sgn(rest) < 0) {
        mpfr_set_nan(result);
        return 0;
    }
    const bool tail = mpfr_cmp_d(x, 0.5) > 0;
    const int ternary = mpfr_zero_p(x) || mpfr_zero_p(rest)
                            ? mpfr_set_d(result, tail ? HUGE_VAL : 0, rounding)
                            : solve_erf(result, tail ? rest : x, tail, rounding);
    mpfr_setsign(result, result, negated, rounding);
    return negated ? -ternary : ternary;
}

int composed_erfinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(size);
    WORK(rest);
    mpfr_abs(size, x, MPFR_RNDN);
    mpfr_ui_sub(rest, 1, size, MPFR_RNDN);
    return invert_erf(result, size, rest, mpfr_signbit(x), rounding);
}

int composed_erfcinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(size);
    WORK(rest);
    mpfr_ui_sub(size, 1, x, MPFR_RNDN);
    const bool negated = mpfr_sgn(size) < 0;
    mpfr_abs(size, size, MPFR_RNDN);
    mpfr_ui_sub(rest, 2, x, MPFR_RNDN);
    return invert_erf(result, size, negated ? rest : x, negated, rounding);
}

int composed_normcdfinv(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    WORK(twice);
    WORK(root);
    mpfr_mul_2ui(twice, x, 1, MPFR_RNDN);
    mpfr_set_prec(root, mpfr_get_prec(result) + 4);
    composed_erfcinv(root, twice, MPFR_RNDZ);
    mpfr_ui_sub(root, 0, root, MPFR_RNDN);
    mpfr_sqrt_ui(twice, 2, MPFR_RNDN);
    return mpfr_zero_p(root) ? mpfr_set_ui(result, 0, rounding)
                             : mpfr_mul(result, root, twice, rounding);
}

/* It is odd, even at infinity, where MPFR's is not. */
int composed_j1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_inf_p(x) ? composed_rcp(result, x, rounding) : mpfr_j1(result, x, rounding);
}

/* The sum of (x/2)^(2k + order) / (k! (k + order)!), whose terms all have one sign. */
static int bessel_i(mpfr_ptr result, mpfr_srcptr x, unsigned long order, mpfr_rnd_t rounding)
{
    const double size = mpfr_get_d(x, MPFR_RNDN);
    if (!(fabs(size) < BESSEL_OVERFLOWS)) {
        return mpfr_set_d(result, (order ? size : fabs(size)) * HUGE_VAL, rounding);
    }
    WORK(square);
    WORK(term);
    WORK(sum);
    mpfr_div_2ui(term, x, 1, MPFR_RNDN);
    mpfr_sqr(square, term, MPFR_RNDN);
    mpfr_pow_ui(term, term, order, MPFR_RNDN);
    mpfr_set(sum, term, MPFR_RNDN);
    for (unsigned long k = 1;
         !mpfr_zero_p(term) && mpfr_get_exp(sum) - mpfr_get_exp(term) < mpfr_get_prec(sum); k++) {
        mpfr_mul(term, term, square, MPFR_RNDN);
        mpfr_div_ui(term, term, k * (k + order), MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDA);
    }
    return mpfr_set(result, sum, rounding);
}

int composed_i0(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return bessel_i(result, x, 0, rounding);
}

int composed_i1(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return bessel_i(result, x, 1, rounding);
}
