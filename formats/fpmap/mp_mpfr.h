/*
 * Conversions between mpN and the host's MPFR and GMP types, for any width:
 *
 *     mp256_t x;
 *     MP_FROM_MPFR(&x, value);
 *     MP_TO_MPF(result, &x);
 *
 * Each is exact when the destination has at least as many bits as the source needs, and otherwise
 * rounds to nearest (to an mpf_t, which has no rounding modes, towards zero).
 */
#ifndef FPMAP_MP_MPFR_H
#define FPMAP_MP_MPFR_H

#include <gmp.h>
#include <mpfr.h>
#include <string.h>

#include "mp/common.h"

#define MP_LIMBS_OF(x) (sizeof(x)->limb / sizeof(x)->limb[0])

/* These two return MPFR's ternary value: zero if the conversion was exact. */
#define MP_TO_MPFR(result, x) mp_words_to_mpfr(result, x, MP_LIMBS_OF(x))
#define MP_FROM_MPFR(result, x) mp_words_from_mpfr(result, MP_LIMBS_OF(result), x)

/* Returns false, and leaves the result alone, for an infinity or NaN, which mpf_t lacks. */
#define MP_TO_MPF(result, x) mp_words_to_mpf(result, x, MP_LIMBS_OF(x))
#define MP_FROM_MPF(result, x) mp_words_from_mpf(result, MP_LIMBS_OF(result), x)

/* What follows the limbs in every mpN_t. */
typedef struct {
    int exponent;
    fpmap_u32 sign;
} mp_tail_t;

static inline int mp_words_to_mpfr(mpfr_ptr result, const void *x, size_t limbs)
{
    mp_tail_t tail;
    memcpy(&tail, (const fpmap_u32 *)x + limbs, sizeof tail);
    const int sign = tail.sign ? -1 : 1;
    switch (tail.exponent) {
    case MP_EXPONENT_ZERO:
        mpfr_set_zero(result, sign);
        return 0;
    case MP_EXPONENT_INFINITY:
        mpfr_set_inf(result, sign);
        return 0;
    case MP_EXPONENT_NAN:
        mpfr_set_nan(result);
        return 0;
    default:
        break;
    }
    mpz_t significand;
    mpz_init(significand);
    mpz_import(significand, limbs, -1, sizeof(fpmap_u32), 0, 0, x);
    mpz_mul_si(significand, significand, sign);
    const mpfr_exp_t scale = tail.exponent - 32 * (mpfr_exp_t)limbs;
    const int ternary = mpfr_set_z_2exp(result, significand, scale, MPFR_RNDN);
    mpz_clear(significand);
    return ternary;
}

static inline int mp_words_from_mpfr(void *result, size_t limbs, mpfr_srcptr x)
{
    mpfr_t rounded;
    mpfr_init2(rounded, 32 * (mpfr_prec_t)limbs);
    int ternary = mpfr_set(rounded, x, MPFR_RNDN);
    mp_tail_t tail = {MP_EXPONENT_NAN, mpfr_signbit(rounded) ? 1U : 0U};
    memset(result, 0, limbs * sizeof(fpmap_u32));

    if (mpfr_zero_p(rounded)) {
        tail.exponent = MP_EXPONENT_ZERO;
    } else if (mpfr_inf_p(rounded)) {
        tail.exponent = MP_EXPONENT_INFINITY;
    } else if (mpfr_nan_p(rounded)) {
        tail.sign = 0;
    } else if (mpfr_get_exp(rounded) > MP_EXPONENT_MAX) {
        /* This and the next arise only where the caller has widened MPFR's range. */
        tail.exponent = MP_EXPONENT_INFINITY;
        ternary = tail.sign ? -1 : 1;
    } else if (mpfr_get_exp(rounded) < -MP_EXPONENT_MAX) {
        tail.exponent = MP_EXPONENT_ZERO;
        ternary = tail.sign ? 1 : -1;
    } else {
        mpz_t significand;
        mpz_init(significand);
        mpfr_get_z_2exp(significand, rounded);
        mpz_export(result, NULL, -1, sizeof(fpmap_u32), 0, 0, significand);
        mpz_clear(significand);
        tail.exponent = (int)mpfr_get_exp(rounded);
    }
    memcpy((fpmap_u32 *)result + limbs, &tail, sizeof tail);
    mpfr_clear(rounded);
    return ternary;
}

static inline bool mp_words_to_mpf(mpf_ptr result, const void *x, size_t limbs)
{
    mpfr_t value;
    mpfr_init2(value, 32 * (mpfr_prec_t)limbs);
    mp_words_to_mpfr(value, x, limbs);
    const bool finite = mpfr_number_p(value) != 0;
    if (finite) {
        mpfr_get_f(result, value, MPFR_RNDZ);
    }
    mpfr_clear(value);
    return finite;
}

static inline int mp_words_from_mpf(void *result, size_t limbs, mpf_srcptr x)
{
    mpfr_t value;
    mpfr_init2(value, 32 * (mpfr_prec_t)limbs);
    const int rounding = mpfr_set_f(value, x, MPFR_RNDN);
    const int range = mp_words_from_mpfr(result, limbs, value);
    mpfr_clear(value);
    return range != 0 ? range : rounding;
}

#endif
