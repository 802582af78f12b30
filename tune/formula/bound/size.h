/*
 * Sizes of values and of errors. A long double has the range for mp4096's errors, and what is
 * beyond its range is rounded to the safe side.
 */
#ifndef TUNE_FORMULA_BOUND_SIZE_H
#define TUNE_FORMULA_BOUND_SIZE_H

#include <float.h>
#include <glib.h>
#include <math.h>

#include "reference/enclose.h"

typedef long double Size;

/* An upper bound on a product, in which no error times anything is no error. */
static inline Size size_times(Size a, Size b)
{
    return a == 0 || b == 0 ? 0 : MAX(a * b, LDBL_MIN);
}

/* An upper bound on a quotient. */
static inline Size size_over(Size a, Size b)
{
    return a == 0 ? 0 : b == 0 || isinf(a) ? HUGE_VALL : MAX(a / b, LDBL_MIN);
}

/* Rounded up for MPFR_RNDA, and down for MPFR_RNDZ. */
static inline Size size_of(mpfr_srcptr x, mpfr_rnd_t rounding)
{
    if (!mpfr_regular_p(x)) {
        return mpfr_zero_p(x) ? 0 : HUGE_VALL;
    }
    long exponent = 0;
    const double significand = fabs(mpfr_get_d_2exp(&exponent, x, rounding));
    if (exponent <= LDBL_MIN_EXP) {
        return rounding == MPFR_RNDA ? 2 * LDBL_MIN : 0;
    }
    if (exponent >= LDBL_MAX_EXP) {
        return rounding == MPFR_RNDA ? HUGE_VALL : LDBL_MAX / 2;
    }
    return ldexpl((Size)significand, (int)exponent);
}

/* The base-2 logarithm of a number's size, at any exponent. Infinite for a NaN. */
static inline double size_log2(mpfr_srcptr x)
{
    if (!mpfr_regular_p(x)) {
        return mpfr_zero_p(x) ? -HUGE_VAL : HUGE_VAL;
    }
    long exponent = 0;
    const double significand = mpfr_get_d_2exp(&exponent, x, MPFR_RNDN);
    return log2(fabs(significand)) + (double)exponent;
}

static inline Size size_greatest(mpfi_srcptr x)
{
    return size_of(mpfr_cmpabs(&x->left, &x->right) > 0 ? &x->left : &x->right, MPFR_RNDA);
}

static inline Size size_least(mpfi_srcptr x)
{
    return mpfi_has_zero(x) ? 0 : size_of(mpfr_sgn(&x->left) > 0 ? &x->left : &x->right, MPFR_RNDZ);
}

static inline Size size_of_difference(mpfr_srcptr x, mpfr_srcptr y)
{
    MPFR_DECL_INIT(difference, DBL_MANT_DIG);
    mpfr_sub(difference, x, y, MPFR_RNDA);
    return mpfr_equal_p(x, y) ? 0 : size_of(difference, MPFR_RNDA);
}

static inline Size size_width(mpfi_srcptr x)
{
    return size_of_difference(&x->right, &x->left);
}

/* The furthest that a member of one is from a member of the other. */
static inline Size size_distance(mpfi_srcptr x, mpfi_srcptr y)
{
    return fmaxl(size_of_difference(&x->right, &y->left), size_of_difference(&y->right, &x->left));
}

#endif
