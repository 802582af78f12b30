/* The table of special values in docs/formats.md. */
#include "tests/support/check.h"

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

TEST(the_ieee_forms_keep_infinities_and_signed_zeros)
{
    assert_true(is_just(dd_add_ieee(dd_of(HUGE_VAL), dd_of(1)), HUGE_VAL));
    assert_true(is_just(dd_mul_ieee(dd_of(1e300), dd_of(1e300)), HUGE_VAL));
    assert_true(is_just(dd_mul_ieee(dd_of(-0.0), dd_of(1)), -0.0));
    assert_true(is_just(dd_div_ieee(dd_of(1), dd_of(0)), HUGE_VAL));
    assert_true(is_just(dd_div_ieee(dd_of(1), dd_of(HUGE_VAL)), 0));
    assert_true(is_just(dd_div_ieee(dd_of(0x3p1021), dd_of(0x1p1023)), 0.75));
    assert_true(is_just(dd_exp(dd_of(-HUGE_VAL)), 0));
    assert_true(is_just(dd_exp(dd_of(1000)), HUGE_VAL));
}

TEST(the_plain_forms_give_nan_and_never_a_wrong_number)
{
    assert_true(dd_is_nan(dd_add(dd_of(HUGE_VAL), dd_of(1))));
    assert_true(dd_is_nan(dd_mul(dd_of(1e300), dd_of(1e300))));
    assert_true(dd_is_nan(dd_div(dd_of(1), dd_of(0))));
    assert_true(dd_is_nan(dd_div(dd_of(1), dd_of(HUGE_VAL))));
    assert_true(dd_is_nan(dd_div(dd_of(0x3p1021), dd_of(0x1p1022))));
    assert_true(ff_is_nan(ff_div(ff_make(0x1p100f, 0), ff_make(0x1p126f, 0))));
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

RUN_TESTS(cmocka_unit_test(the_ieee_forms_keep_infinities_and_signed_zeros),
          cmocka_unit_test(the_plain_forms_give_nan_and_never_a_wrong_number),
          cmocka_unit_test(an_fma_survives_a_product_that_overflows),
          cmocka_unit_test(limbs_reduce_every_double_and_no_larger_angle))
