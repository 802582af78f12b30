/* The table of special values in docs/formats.md. */
#include "tests/support/check.h"

#include <float.h>

#include "formats/fpmap/dd.h"
#include "formats/fpmap/ff.h"
#define MP_BITS 128
#include "formats/fpmap/mp.h"

static dd_t dd_of(double x)
{
    return dd_make(x, 0);
}

static bool is_just(dd_t x, double expected)
{
    return f64_to_bits(x.hi) == f64_to_bits(expected) && x.lo == 0;
}

static bool is_just_ff(ff_t x, float expected)
{
    return f32_to_bits(x.hi) == f32_to_bits(expected) && x.lo == 0;
}

TEST(dd_has_infinities_signed_zeros_and_every_quotient)
{
    assert_true(is_just(dd_add(dd_of(HUGE_VAL), dd_of(1)), HUGE_VAL));
    assert_true(dd_is_nan(dd_sub(dd_of(HUGE_VAL), dd_of(HUGE_VAL))));
    assert_true(is_just(dd_add(dd_of(-0.0), dd_of(-0.0)), -0.0));
    assert_true(is_just(dd_mul(dd_of(1e300), dd_of(1e300)), HUGE_VAL));
    assert_true(is_just(dd_mul(dd_of(-0.0), dd_of(1)), -0.0));
    assert_true(is_just(dd_div(dd_of(1), dd_of(0)), HUGE_VAL));
    assert_true(is_just(dd_div(dd_of(1), dd_add(dd_of(1), dd_exp(dd_of(800)))), 0));
    assert_true(is_just(dd_div(dd_of(1e308), dd_of(1e308)), 1));
    assert_true(is_just(dd_div(dd_of(0x3p-1074), dd_of(0x4p-1074)), 0.75));
    assert_true(is_just(dd_exp(dd_of(-HUGE_VAL)), 0));
}

TEST(so_has_ff)
{
    const ff_t one = ff_from_int(1);
    assert_true(is_just_ff(ff_add(ff_make(HUGE_VALF, 0), one), HUGE_VALF));
    assert_true(is_just_ff(ff_div(one, ff_add(one, ff_exp(ff_from_int(100)))), 0));
    assert_true(is_just_ff(ff_div(ff_make(1e38f, 0), ff_make(1e38f, 0)), 1));
}

TEST(the_low_words_alone_can_overflow_a_result)
{
    const dd_t nearly_half_ulp_more = dd_make(DBL_MAX, 0x1.8p969);
    assert_true(is_just(dd_add(nearly_half_ulp_more, dd_of(0x1.8p969)), HUGE_VAL));
    assert_true(is_just(dd_mul(nearly_half_ulp_more, dd_make(-1, -0x1p-53)), -HUGE_VAL));
    assert_true(is_just(dd_div(nearly_half_ulp_more, dd_make(1, -0x1p-54)), HUGE_VAL));
    assert_true(is_just(dd_fma(nearly_half_ulp_more, dd_of(1), dd_of(0x1.8p969)), HUGE_VAL));
}

/* Knuth's two_sum overflows on the way to this sum, which is a tie that rounds up. */
TEST(the_largest_word_can_be_added_to)
{
    const dd_t sums[] = {dd_add(dd_of(DBL_MAX), dd_of(-0x3p970)),
                         dd_add(dd_of(-0x3p970), dd_of(DBL_MAX))};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
        assert_true(sums[i].hi == DBL_MAX - 0x1p971 && sums[i].lo == -0x1p970);
    }
}

TEST(two_spellings_of_a_tie_cancel)
{
    const dd_t difference = dd_sub(dd_make(1, 0x1p-53), dd_make(1 + 0x1p-52, -0x1p-53));
    assert_true(difference.hi == 0 && difference.lo == 0);
}

TEST(the_finite_forms_give_nan_and_never_a_wrong_number)
{
    assert_true(dd_is_nan(dd_add_finite(dd_of(HUGE_VAL), dd_of(1))));
    assert_true(dd_is_nan(dd_mul_finite(dd_of(1e300), dd_of(1e300))));
    assert_true(dd_is_nan(dd_div_finite(dd_of(1), dd_of(0))));
    assert_true(dd_is_nan(dd_div_finite(dd_of(1), dd_of(HUGE_VAL))));
    assert_true(dd_is_nan(dd_div_finite(dd_of(0x3p1021), dd_of(0x1p1022))));
    assert_true(ff_is_nan(ff_div_finite(ff_make(0x1p100f, 0), ff_make(0x1p126f, 0))));
}

TEST(an_fma_survives_a_product_that_overflows)
{
    assert_true(is_just(dd_fma(dd_of(0x1p512), dd_of(0x1p512), dd_of(-0x1p1023)), 0x1p1023));
}

TEST(limbs_reduce_every_double_and_no_larger_angle)
{
    const mp128_t largest = mp128_from_f64(0x1.fffffffffffffp1023);
    require_near(mp128_to_f64(mp128_sin(mp128_from_f64(1e22))), -0.8522008497671888, 0);
    assert_false(mp128_is_nan(mp128_cos(largest)));
    assert_true(mp128_is_nan(mp128_cos(mp128_add(largest, largest))));
}

RUN_TESTS(cmocka_unit_test(dd_has_infinities_signed_zeros_and_every_quotient),
          cmocka_unit_test(so_has_ff), cmocka_unit_test(the_low_words_alone_can_overflow_a_result),
          cmocka_unit_test(the_largest_word_can_be_added_to),
          cmocka_unit_test(two_spellings_of_a_tie_cancel),
          cmocka_unit_test(the_finite_forms_give_nan_and_never_a_wrong_number),
          cmocka_unit_test(an_fma_survives_a_product_that_overflows),
          cmocka_unit_test(limbs_reduce_every_double_and_no_larger_angle))
