#include "micro/ops/chain.h"

#include <math.h>
#include <string.h>

enum {
    X,
    A,
    B
};

static void draw_free(const mpfr_ptr *values, const Format *format, long reach, Random *random)
{
    operands_draw_signed(values[A], format, random, -reach, reach);
    operands_draw_signed(values[X], format, random, -reach, reach);
}

static void draw_add(const mpfr_ptr *values, const Format *format, long reach, Random *random)
{
    draw_free(values, format, reach, random);
    mpfr_neg(values[B], values[A], MPFR_RNDN);
}

static void draw_mul(const mpfr_ptr *values, const Format *format, long reach, Random *random)
{
    draw_free(values, format, reach, random);
    mpfr_ui_div(values[B], 1, values[A], MPFR_RNDN);
    encoding_round(format, values[B]);
}

/* With both below 1/2, x goes to a / (1 - a), and x + 1 never cancels on the way. */
static void draw_fma(const mpfr_ptr *values, const Format *format, long reach, Random *random)
{
    operands_draw_signed(values[A], format, random, -2 - reach, -2);
    operands_draw_signed(values[X], format, random, -2 - reach, -2);
}

/* Roots alone would go to exactly 1. A short a in [1/4, 1/2] keeps x irrational, and in [1, 2). */
static void draw_sqrt(const mpfr_ptr *values, const Format *format, long reach G_GNUC_UNUSED,
                      Random *random)
{
    mpfr_set_si_2exp(values[A], random_between(random, 1 << 18, 1 << 19), -20, MPFR_RNDN);
    encoding_round(format, values[A]);
    operands_draw_positive(values[X], format, random, 0, 0);
}

static void draw_exp_negated(const mpfr_ptr *values, const Format *format, long reach G_GNUC_UNUSED,
                             Random *random)
{
    mpfr_set_zero(values[A], 1);
    operands_draw_positive(values[X], format, random, -1, -1);
}

/* Each thread settles at its own x in (-16, -1), so a warp reads all over a function's table. */
static void draw_exp_plus(const mpfr_ptr *values, const Format *format, long reach G_GNUC_UNUSED,
                          Random *random)
{
    operands_draw_positive(values[A], format, random, 1, 3);
    operands_draw_positive(values[X], format, random, 1, 3);
    mpfr_neg(values[A], values[A], MPFR_RNDN);
    mpfr_neg(values[X], values[X], MPFR_RNDN);
}

static void advance_add(mpfr_ptr x, mpfr_srcptr a)
{
    mpfr_add(x, x, a, MPFR_RNDN);
}

static void advance_mul(mpfr_ptr x, mpfr_srcptr a)
{
    mpfr_mul(x, x, a, MPFR_RNDN);
}

static void advance_fma(mpfr_ptr x, mpfr_srcptr a)
{
    mpfr_fma(x, x, a, a, MPFR_RNDN);
}

static void advance_div(mpfr_ptr x, mpfr_srcptr a)
{
    mpfr_div(x, a, x, MPFR_RNDN);
}

static void advance_sqrt(mpfr_ptr x, mpfr_srcptr a)
{
    mpfr_sqrt(x, x, MPFR_RNDN);
    mpfr_add(x, x, a, MPFR_RNDN);
}

static void advance_exp_negated(mpfr_ptr x, mpfr_srcptr a G_GNUC_UNUSED)
{
    mpfr_neg(x, x, MPFR_RNDN);
    mpfr_exp(x, x, MPFR_RNDN);
}

static void advance_exp_plus(mpfr_ptr x, mpfr_srcptr a)
{
    mpfr_exp(x, x, MPFR_RNDN);
    mpfr_add(x, x, a, MPFR_RNDN);
}

static const Chain chains[] = {
    {"add", "x + a", .alternates = true, .draw = draw_add, .advance = advance_add},
    {"mul", "x * a", .alternates = true, .draw = draw_mul, .advance = advance_mul},
    {"fma", "fma(x, a, a)", .contracts = true, .draw = draw_fma, .advance = advance_fma},
    {"div", "a / x", .draw = draw_free, .advance = advance_div},
    {"sqrt", "add_leading(sqrt(x), a)", .contracts = true, .draw = draw_sqrt,
     .advance = advance_sqrt},
    {"exp", "exp(-x)", .contracts = true, .native_only = true, .draw = draw_exp_negated,
     .advance = advance_exp_negated},
    {"exp", "exp(x) + a", .contracts = true, .extra_add = true, .draw = draw_exp_plus,
     .advance = advance_exp_plus},
};

const Chain *chain_find(const Row *row)
{
    const Chain *chain = chains;
    while (strcmp(chain->operation, row->operation->name) != 0 ||
           (chain->native_only && !format_is_word(&row->format))) {
        chain++;
        g_assert(chain < chains + G_N_ELEMENTS(chains));
    }
    return chain;
}

/* Exponents span [-20, 20], or less where a sum would otherwise lose its smaller term whole. */
static long reach_of(const Format *format)
{
    return MIN(20, format->bits / 4);
}

void chain_draw(Operands *start, const Row *row, size_t set, int chain)
{
    /* The chains of a set differ in x alone: each takes it from a stream of its own. */
    const Chain *kind = chain_find(row);
    const long reach = reach_of(&row->format);
    Random own = random_stream(~row->settings->seed, set * CHAIN_MAX_PER_THREAD + (size_t)chain);
    Random shared = random_stream(~row->settings->seed, set * CHAIN_MAX_PER_THREAD);
    SCOPED_MPFR(x, mpfr_get_prec(start->value[X]));
    kind->draw(start->value, &row->format, reach, &own);
    mpfr_swap(x, start->value[X]);
    kind->draw(start->value, &row->format, reach, &shared);
    mpfr_swap(x, start->value[X]);
    if (!kind->alternates) {
        mpfr_set(start->value[B], start->value[A], MPFR_RNDN);
    }
}

/* Two steps together are monotonic in x, so MPFR soon reaches a fixed point and can stop. */
static void follow_chain(mpfr_ptr x, const Chain *chain, const Operands *start, long steps)
{
    SCOPED_MPFR(before, mpfr_get_prec(x));
    mpfr_set(x, start->view[X], MPFR_RNDN);
    for (long pair = 0; pair < steps / 2 && !mpfr_equal_p(x, before); pair++) {
        mpfr_set(before, x, MPFR_RNDN);
        chain->advance(x, start->view[A]);
        chain->advance(x, start->view[B]);
    }
    if (steps % 2 != 0) {
        chain->advance(x, start->view[A]);
    }
}

static bool is_close(const Row *row, const Operands *start, long steps, mpfr_srcptr expected,
                     mpfr_srcptr end)
{
    if (row->method->max_ulp == CORRECTLY_ROUNDED) {
        return mpfr_equal_p(end, expected);
    }
    /* A sum's rounding errors are relative to its larger term. */
    const Chain *chain = chain_find(row);
    const bool larger_term =
        chain->advance == advance_add && mpfr_cmpabs(start->view[A], expected) > 0;
    const double roundings = chain->contracts ? 2 : (double)steps;
    const long slack = MIN(lround(log2(roundings)) + 4 - row->format.bits, -2);
    SCOPED_MPFR(error, 32);
    mpfr_sub(error, end, expected, MPFR_RNDN);
    mpfr_div_2si(error, error, slack, MPFR_RNDN);
    return mpfr_cmpabs(error, larger_term ? start->view[A] : expected) <= 0;
}

bool chain_check(const Row *row, size_t set, int chain, long steps, mpfr_srcptr end, bool follow,
                 GError **error)
{
    if (!mpfr_regular_p(end) || labs(mpfr_get_exp(end)) > 2 * reach_of(&row->format) + 6) {
        return FAIL(error, FAULT_CHECK, "a timed chain left its range, and ended at %g",
                    mpfr_get_d(end, MPFR_RNDN));
    }
    if (!follow) {
        return true;
    }
    g_auto(Operands) start;
    operands_init(&start, &row->format);
    chain_draw(&start, row, set, chain);
    SCOPED_MPFR(expected, row->format.bits);
    follow_chain(expected, chain_find(row), &start, steps);
    return is_close(row, &start, steps, expected, end) ||
           FAIL(error, FAULT_CHECK,
                "a timed chain ended at %.17g after %ld steps, and MPFR's at %.17g",
                mpfr_get_d(end, MPFR_RNDN), steps, mpfr_get_d(expected, MPFR_RNDN));
}
