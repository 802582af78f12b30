#include "apps/particles/law.h"

#include <math.h>

enum {
    SOFTENING_SQUARED = 2,
    GRAVITY = 3,
    FIRST_COEFFICIENT = 4,
    DEGREE = 5,
    DECAY = 1,
};

static double short_range(mpfr_ptr strength, mpfr_srcptr square, const mpfr_t *constants,
                          mpfr_ptr scratch)
{
    mpfr_add(scratch, square, constants[SOFTENING_SQUARED], MPFR_RNDN);
    mpfr_sqrt(strength, scratch, MPFR_RNDN);
    mpfr_mul(strength, strength, scratch, MPFR_RNDN);
    mpfr_div(strength, constants[GRAVITY], strength, MPFR_RNDN);

    double grid_size = 0;
    mpfr_set_zero(scratch, 1);
    for (int power = DEGREE; power >= 0; power--) {
        mpfr_srcptr coefficient = constants[FIRST_COEFFICIENT + power];
        mpfr_fma(scratch, scratch, square, coefficient, MPFR_RNDN);
        grid_size =
            grid_size * mpfr_get_d(square, MPFR_RNDN) + fabs(mpfr_get_d(coefficient, MPFR_RNDN));
    }
    const double size = mpfr_get_d(strength, MPFR_RNDN) + grid_size;
    mpfr_sub(strength, strength, scratch, MPFR_RNDN);
    return size;
}

static double gaussian(mpfr_ptr strength, mpfr_srcptr square, const mpfr_t *constants,
                       mpfr_ptr scratch)
{
    mpfr_mul(scratch, square, constants[DECAY], MPFR_RNDN);
    mpfr_exp(strength, scratch, MPFR_RNDN);
    /* An exponential magnifies the relative error of its operand by that operand. */
    return mpfr_get_d(strength, MPFR_RNDN) * (1 + fabs(mpfr_get_d(scratch, MPFR_RNDN)));
}

const Law nbody_law = {
    .name = "nbody",
    .file = "apps/particles/nbody.cu",
    .constants = {"3.2", "10.24", "0.01", "1", "0.269327", "-0.0750978", "0.0114808", "-0.00109313",
                  "6.05491e-5", "-1.47177e-6"},
    .has_cutoff = true,
    .outputs = 3,
    .weight_from = 0.5,
    .weight_span = 1,
    .counts = {.add = 5, .mul = 3, .mul_add = 10, .div = 1, .sqrt = 1},
    .in_16_bits = {32, 0},
    .strength = short_range,
};

const Law md_law = {
    .name = "md",
    .file = "apps/particles/md.cu",
    .constants = {"3", "-0.5"},
    .outputs = 4,
    .weight_from = -1,
    .weight_span = 2,
    .counts = {.add = 4, .mul = 3, .mul_add = 5, .exp = 1},
    .in_16_bits = {16, 16},
    .strength = gaussian,
};
