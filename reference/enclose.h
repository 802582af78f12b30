/* Interval forms of the operations that MPFI lacks, or that have to say when they are undefined. */
#ifndef REFERENCE_ENCLOSE_H
#define REFERENCE_ENCLOSE_H

#include <stdbool.h>

#include <mpfi.h>

typedef enum {
    ENCLOSED,
    UNDECIDED, /* the operands are too wide to tell */
    UNDEFINED, /* for certain */
} Enclosure;

/* The result is none of the operands. */
typedef Enclosure Enclose(mpfi_ptr result, const mpfi_srcptr *x);

Enclose enclose_add, enclose_sub, enclose_mul, enclose_div, enclose_fma, enclose_pow;
Enclose enclose_sin, enclose_cos, enclose_tan, enclose_sinpi, enclose_cospi, enclose_atan2;
Enclose enclose_hypot, enclose_min, enclose_max, enclose_fdim, enclose_copysign;
Enclose enclose_fmod, enclose_remainder, enclose_floored_remainder;
Enclose enclose_tgamma, enclose_lgamma;

/* For a function that only rises, or only falls, over x. */
void enclose_monotone(mpfi_ptr result, mpfi_srcptr x,
                      int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t));

/* MPFI counts on a zero being +0 at the left end and -0 at the right. */
void enclose_sign_zeros(mpfi_ptr x);

static inline bool interval_is_point(mpfi_srcptr x)
{
    return mpfr_equal_p(&x->left, &x->right);
}

#endif
