/*
 * Exact sums. Adding fractions one by one would take a gcd each time, and one far exponent would
 * make every later step long. So values are summed apart by their power of five, where only shifts
 * are needed, and those few sums are joined by Horner's rule.
 */
#include <stdlib.h>

#include "input/store.h"

/* whole * 2^twos */
typedef struct {
    mpz_t whole;
    long twos;
} Dyadic;

typedef struct {
    Dyadic sum;
    Dyadic squares;
} Bin;

static void add(Dyadic *total, mpz_srcptr whole, long twos, bool subtract, mpz_ptr scratch)
{
    if (mpz_sgn(whole) == 0) {
        return;
    }
    if (mpz_sgn(total->whole) == 0) {
        total->twos = twos;
    } else if (twos < total->twos) {
        mpz_mul_2exp(total->whole, total->whole, (mp_bitcnt_t)(total->twos - twos));
        total->twos = twos;
    }
    mpz_mul_2exp(scratch, whole, (mp_bitcnt_t)(twos - total->twos));
    (subtract ? mpz_sub : mpz_add)(total->whole, total->whole, scratch);
}

static void set_scaled(mpq_ptr result, const Dyadic *total, long fives)
{
    mpz_ui_pow_ui(mpq_denref(result), 5, (unsigned long)-fives);
    mpz_set(mpq_numref(result), total->whole);
    mpq_canonicalize(result);
    (total->twos < 0 ? mpq_div_2exp : mpq_mul_2exp)(result, result, (mp_bitcnt_t)labs(total->twos));
}

void numbers_moments(const Numbers *numbers, mpq_ptr sum, mpq_ptr squares)
{
    long least = 0;
    long most = 0;
    for (size_t i = 0; i < numbers->count; i++) {
        least = MIN(least, numbers->values[i].fives);
        most = MAX(most, numbers->values[i].fives);
    }
    const long count = most - least + 1;
    g_autofree Bin *bins = g_new0(Bin, (size_t)count);
    for (long i = 0; i < count; i++) {
        mpz_inits(bins[i].sum.whole, bins[i].squares.whole, NULL);
    }
    mpz_t view;
    mpz_t scratch;
    mpz_init(scratch);
    for (size_t i = 0; i < numbers->count; i++) {
        const Exact *value = &numbers->values[i];
        Bin *bin = &bins[value->fives - least];
        mpz_srcptr core = store_core(numbers, value, view);
        add(&bin->sum, core, value->twos, value->negative, scratch);
        mpz_mul(scratch, core, core);
        add(&bin->squares, scratch, 2L * value->twos, false, scratch);
    }
    for (long i = count - 1; i > 0; i--) {
        mpz_mul_ui(scratch, bins[i].sum.whole, 5);
        add(&bins[i - 1].sum, scratch, bins[i].sum.twos, false, scratch);
        mpz_mul_ui(scratch, bins[i].squares.whole, 25);
        add(&bins[i - 1].squares, scratch, bins[i].squares.twos, false, scratch);
        mpz_clears(bins[i].sum.whole, bins[i].squares.whole, NULL);
    }
    set_scaled(sum, &bins[0].sum, least);
    set_scaled(squares, &bins[0].squares, 2 * least);
    mpz_clears(bins[0].sum.whole, bins[0].squares.whole, scratch, NULL);
}
