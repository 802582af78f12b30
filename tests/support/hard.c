#include "tests/support/hard.h"

static bool one_in(Random *random, long chances)
{
    return random_between(random, 1, chances) == 1;
}

static void draw_runs(mpz_ptr significand, long bits, Random *random)
{
    const long longest = random_between(random, 1, bits);
    mpz_set_ui(significand, 0);
    for (long done = 0, ones = 1; done < bits; ones = !ones) {
        const long wanted = random_between(random, 1, longest);
        const long length = MIN(wanted, bits - done);
        mpz_add_ui(significand, significand, (unsigned long)ones);
        mpz_mul_2exp(significand, significand, (mp_bitcnt_t)length);
        mpz_sub_ui(significand, significand, (unsigned long)ones);
        done += length;
    }
}

static void draw_limbs(mpz_ptr significand, long bits, bool edges, Random *random)
{
    static const uint32_t edge_limbs[] = {0, 0, ~0U, ~0U, 1, 0x7fffffff, 0x80000000, 0xfffffffe};
    uint32_t limbs[FORMAT_MP_MAX_BITS / 32 + 1];
    const size_t count = (size_t)(bits + 31) / 32;
    for (size_t i = 0; i < count; i++) {
        const uint64_t word = random_next(random);
        limbs[i] = edges && word % 9 < 8 ? edge_limbs[word % 9] : (uint32_t)(word >> 32);
    }
    mpz_import(significand, count, -1, sizeof *limbs, 0, 0, limbs);
    mpz_fdiv_r_2exp(significand, significand, (mp_bitcnt_t)bits);
}

static void draw_significand(mpz_ptr significand, long bits, Random *random)
{
    const long kind = random_between(random, 0, 2);
    if (kind == 0) {
        draw_runs(significand, bits, random);
    } else {
        draw_limbs(significand, bits, kind == 1, random);
    }
    mpz_setbit(significand, (mp_bitcnt_t)bits - 1);
}

static void set_scaled(mpfr_ptr value, const Format *format, mpz_srcptr significand, long exponent,
                       Random *random)
{
    mpfr_set_z_2exp(value, significand, exponent + 1 - (long)mpz_sizeinbase(significand, 2),
                    MPFR_RNDN);
    mpfr_setsign(value, value, random_coin(random), MPFR_RNDN);
    encoding_round(format, value);
}

void hard_number(mpfr_ptr value, const Format *format, Random *random, long low, long high)
{
    const long full = format->bits + (format->encoding == ENCODING_PAIR ? 32 : 0);
    mpz_t significand;
    mpz_init(significand);
    draw_significand(significand, one_in(random, 4) ? random_between(random, 1, full) : full,
                     random);
    set_scaled(value, format, significand, random_between(random, low, high), random);
    mpz_clear(significand);
}

void hard_disturb(mpfr_ptr value, const Format *format, Random *random)
{
    if (mpfr_regular_p(value)) {
        const long place =
            random_coin(random) ? format->bits : random_between(random, 3, format->bits);
        MPFR_DECL_INIT(offset, 8);
        mpfr_set_si_2exp(offset, random_between(random, -2, 2), mpfr_get_exp(value) - place,
                         MPFR_RNDN);
        mpfr_add(value, value, offset, MPFR_RNDN);
    }
    encoding_round(format, value);
}

/* Mostly a small exponent; sometimes one at either end of the range. */
static long draw_exponent(const Format *format, Random *random)
{
    const long inside = random_coin(random) ? random_between(random, 0, 2)
                                            : random_between(random, 0, 2L * format->bits);
    if (!one_in(random, 8)) {
        return random_between(random, -6, 6);
    }
    return random_coin(random) ? format->exponent - inside : format_least_exponent(format) + inside;
}

/* Next to a limb boundary or the significand's end, or anywhere up to twice its width. */
static long draw_gap(const Format *format, Random *random)
{
    const long near = random_between(random, -2, 2);
    const long limbs = random_between(random, 0, format->bits / 16 + 2);
    const long gaps[] = {near, 32 * limbs + near, format->bits + near,
                         random_between(random, 0, 2L * format->bits + 4)};
    const long gap = gaps[random_between(random, 0, G_N_ELEMENTS(gaps) - 1)];
    return random_coin(random) ? gap : -gap;
}

/* A number to add to `other`: it may cancel it, or tie at its last place, or be anywhere near. */
static void draw_addend(mpfr_ptr addend, mpfr_srcptr other, const Format *format, Random *random)
{
    const long exponent = mpfr_regular_p(other) ? mpfr_get_exp(other) - 1 : 0;
    const long kind = random_between(random, 0, 7);
    if (kind < 2) {
        mpfr_neg(addend, other, MPFR_RNDN);
        hard_disturb(addend, format, random);
    } else if (kind == 2) {
        mpfr_set_si_2exp(addend, random_coin(random) ? 1 : -1, exponent - format->bits, MPFR_RNDN);
        hard_disturb(addend, format, random);
    } else {
        const long place = exponent + draw_gap(format, random);
        hard_number(addend, format, random, place, place);
    }
}

void hard_add(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long exponent = draw_exponent(format, random);
    const bool first = random_coin(random);
    hard_number(operands[first], format, random, exponent, exponent);
    draw_addend(operands[!first], operands[first], format, random);
}

void hard_sub(const mpfr_ptr *operands, const Format *format, Random *random)
{
    hard_add(operands, format, random);
    mpfr_neg(operands[1], operands[1], MPFR_RNDN);
}

/* An odd y, and the t below 2^width for which t y ends in the bits of `ending`. */
static void solve_ending(mpz_ptr t, mpz_ptr y, mpz_srcptr ending, long width, const Format *format,
                         Random *random)
{
    draw_significand(y, format->bits, random);
    mpz_setbit(y, 0);
    mpz_set_ui(t, 0);
    mpz_setbit(t, (mp_bitcnt_t)width);
    mpz_invert(t, y, t);
    mpz_mul(t, t, ending);
    mpz_fdiv_r_2exp(t, t, (mp_bitcnt_t)width);
}

void hard_mul(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long exponent = draw_exponent(format, random);
    const long share = random_between(random, -3, 3) + (random_coin(random) ? exponent / 2 : 0);
    if (!one_in(random, 3)) {
        hard_number(operands[0], format, random, share, share);
        hard_number(operands[1], format, random, exponent - share, exponent - share);
        return;
    }
    /* The low half of the product is a tie, or within a few units of any one of its bits. */
    const long width = format->bits - random_coin(random);
    mpz_t x, y, ending;
    mpz_inits(x, y, ending, NULL);
    mpz_set_si(ending, random_between(random, -2, 2));
    mpz_mul_2exp(ending, ending, (mp_bitcnt_t)random_between(random, 0, width - 4));
    mpz_combit(ending, (mp_bitcnt_t)width - 1);
    solve_ending(x, y, ending, width, format, random);
    if (width < format->bits) {
        mpz_setbit(x, (mp_bitcnt_t)width);
    }
    set_scaled(operands[0], format, x, share, random);
    set_scaled(operands[1], format, y, exponent - share, random);
    mpz_clears(x, y, ending, NULL);
}

void hard_fma(const mpfr_ptr *operands, const Format *format, Random *random)
{
    mpfr_t product;
    mpfr_init2(product, encoding_precision(format));
    hard_mul(operands, format, random);
    mpfr_mul(product, operands[0], operands[1], MPFR_RNDN);
    draw_addend(operands[2], product, format, random);
    mpfr_clear(product);
}

void hard_div(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long exponent = draw_exponent(format, random);
    const long share = random_coin(random) ? draw_exponent(format, random) : 0;
    const long kind = random_between(random, 0, 3);
    hard_number(operands[0], format, random, exponent, exponent);
    hard_number(operands[1], format, random, share, share);
    if (kind == 0) {
        /* The quotient is the patterned one, so digits are estimated at their limits. */
        mpfr_mul(operands[0], operands[0], operands[1], MPFR_RNDN);
        hard_disturb(operands[0], format, random);
    } else if (kind == 1) {
        /* As near to a tie as a quotient gets: x 2^(N+1) = t y +- 1 for an odd t. */
        mpz_t t, y, ending;
        mpz_inits(t, y, ending, NULL);
        mpz_set_si(ending, random_coin(random) ? 1 : -1);
        solve_ending(t, y, ending, format->bits + 1, format, random);
        mpz_mul(t, t, y);
        set_scaled(operands[0], format, t, exponent, random);
        set_scaled(operands[1], format, y, share, random);
        mpz_clears(t, y, ending, NULL);
    }
}

void hard_sqrt(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long exponent = draw_exponent(format, random);
    if (random_coin(random)) {
        hard_number(operands[0], format, random, exponent / 2, exponent / 2);
        mpfr_sqr(operands[0], operands[0], MPFR_RNDN);
        hard_disturb(operands[0], format, random);
    } else {
        hard_number(operands[0], format, random, exponent, exponent);
        mpfr_abs(operands[0], operands[0], MPFR_RNDN);
    }
}

void hard_exp(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long top = (long)g_bit_storage((gulong)format->exponent);
    const long kind = random_between(random, 0, 3);
    hard_number(operands[0], format, random, kind == 0 ? -format->bits - 4 : -8, top);
    if (kind == 1) {
        /* Next to a multiple of ln2/128, where a reduction cancels or changes its table entry. */
        const long multiple = random_coin(random) ? 128 * draw_exponent(format, random)
                                                  : random_between(random, -9999, 9999);
        mpfr_const_log2(operands[0], MPFR_RNDN);
        mpfr_mul_si(operands[0], operands[0], multiple, MPFR_RNDN);
        mpfr_div_2si(operands[0], operands[0], 7, MPFR_RNDN);
        hard_disturb(operands[0], format, random);
    }
}

void hard_compare(const mpfr_ptr *operands, const Format *format, Random *random)
{
    (random_coin(random) ? hard_add : hard_sub)(operands, format, random);
}

void hard_floor(const mpfr_ptr *operands, const Format *format, Random *random)
{
    hard_number(operands[0], format, random, -2, MIN(format->bits + 34, format->exponent - 1));
    if (random_coin(random)) {
        mpfr_rint(operands[0], operands[0], MPFR_RNDN);
        hard_disturb(operands[0], format, random);
    }
}

void hard_log(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long exponent = draw_exponent(format, random);
    const long kind = random_between(random, 0, 3);
    if (kind == 0) {
        hard_number(operands[0], format, random, -format->bits, -2);
        mpfr_add_ui(operands[0], operands[0], 1, MPFR_RNDN);
        encoding_round(format, operands[0]);
    } else if (kind == 1) {
        /* Where a table's entry changes. */
        mpfr_set_si_2exp(operands[0], random_between(random, 64, 256), -7, MPFR_RNDN);
        hard_disturb(operands[0], format, random);
    } else {
        hard_number(operands[0], format, random, exponent, exponent);
        mpfr_abs(operands[0], operands[0], MPFR_RNDN);
    }
}

void hard_angle(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long kind = random_between(random, 0, 3);
    const long highest[] = {3, 60, MIN(format->exponent, 1023), 40};
    hard_number(operands[0], format, random, kind == 1 ? -format->bits - 4 : -3, highest[kind]);
    if (kind == 3) {
        /* As near to a multiple of pi/4 as the format gets. */
        const long multiple = mpfr_get_si(operands[0], MPFR_RNDA);
        mpfr_const_pi(operands[0], MPFR_RNDN);
        mpfr_mul_si(operands[0], operands[0], multiple, MPFR_RNDN);
        mpfr_div_2si(operands[0], operands[0], 2, MPFR_RNDN);
        hard_disturb(operands[0], format, random);
    }
}

void hard_atan(const mpfr_ptr *operands, const Format *format, Random *random)
{
    const long reach = one_in(random, 4) ? format->bits + 70 : 8;
    hard_number(operands[0], format, random, -reach, reach);
    if (one_in(random, 4)) {
        mpfr_set_si_2exp(operands[0], random_between(random, 1, 130), -7, MPFR_RNDN);
        if (random_coin(random)) {
            mpfr_ui_div(operands[0], 1, operands[0], MPFR_RNDN);
        }
        hard_disturb(operands[0], format, random);
    }
}

/* y is chosen so that y ln x is anywhere up to overflow, however near 1 x is. */
void hard_pow(const mpfr_ptr *operands, const Format *format, Random *random)
{
    MPFR_DECL_INIT(logarithm, 32);
    hard_log(operands, format, random);
    mpfr_log(logarithm, operands[0], MPFR_RNDN);
    const long offset = mpfr_regular_p(logarithm) ? mpfr_get_exp(logarithm) : 0;
    hard_number(operands[1], format, random, -8 - offset,
                (long)g_bit_storage((gulong)format->exponent) - offset);
    if (one_in(random, 3)) {
        mpfr_rint(operands[1], operands[1], MPFR_RNDN);
        encoding_round(format, operands[1]);
    }
    mpfr_setsign(operands[0], operands[0], one_in(random, 4), MPFR_RNDN);
}
