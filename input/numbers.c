/* Exact values into MPFR. Each takes one correctly rounded operation on exact operands. */
#include "input/numbers.h"

#include <stdlib.h>

#include "formats/encoding.h"
#include "input/store.h"

size_t numbers_count(const Numbers *numbers)
{
    return numbers->count;
}

static int round_short(const Exact *value, mpfr_ptr result, mpfr_rnd_t rounding)
{
    MPFR_DECL_INIT(binary, GMP_NUMB_BITS);
    mpfr_set_ui_2exp(binary, value->core, value->twos, MPFR_RNDN);
    mpfr_setsign(binary, binary, value->negative, MPFR_RNDN);
    const uint64_t power = store_powers_of_five[abs(value->fives)];
    return (value->fives < 0 ? mpfr_div_ui : mpfr_mul_ui)(result, binary, power, rounding);
}

int store_round(const Numbers *numbers, const Exact *value, mpfr_ptr result, mpfr_rnd_t rounding)
{
    if (value->limbs <= 1 && abs(value->fives) <= STORE_LIMB_FIVES) {
        return round_short(value, result, rounding);
    }
    mpz_t view;
    mpz_t power;
    SCOPED_MPFR(binary, (mpfr_prec_t)value->limbs * GMP_NUMB_BITS);
    mpfr_set_z_2exp(binary, store_core(numbers, value, view), value->twos, MPFR_RNDN);
    mpfr_setsign(binary, binary, value->negative, MPFR_RNDN);
    mpz_init(power);
    mpz_ui_pow_ui(power, 5, (unsigned long)abs(value->fives));
    const int ternary =
        (value->fives < 0 ? mpfr_div_z : mpfr_mul_z)(result, binary, power, rounding);
    mpz_clear(power);
    return ternary;
}

void numbers_get(const Numbers *numbers, size_t index, mpfr_ptr value)
{
    encoding_round_to_odd(value, store_round(numbers, &numbers->values[index], value, MPFR_RNDZ));
}

void numbers_free(Numbers *numbers)
{
    if (numbers) {
        g_free(numbers->values);
        g_free(numbers->pool);
        g_free(numbers);
    }
}
