/* What FPMAP_FINITE_PAIRS changes in a program, and what it leaves alone. */
#include "tests/support/check.h"

#define FPMAP_FINITE_PAIRS
#include "formats/fpmap/ff.h"
#include "formats/fpmap/libm/dd.h"

static const dd_t one = {1, 0};
static const dd_t huge = {1e308, 0};
static const dd_t infinite = {HUGE_VAL, 0};

TEST(the_plain_names_become_the_finite_forms)
{
    assert_true(dd_is_nan(dd_add(infinite, one)));
    assert_true(dd_is_nan(dd_sub(infinite, one)));
    assert_true(dd_is_nan(dd_mul(huge, huge)));
    assert_true(dd_is_nan(dd_div(huge, huge)));
    assert_true(ff_is_nan(ff_mul(ff_make(1e38f, 0), ff_make(1e38f, 0))));
}

TEST(the_ieee_forms_and_other_functions_keep_their_special_values)
{
    assert_true(dd_eq(dd_add_ieee(infinite, one), infinite));
    assert_true(dd_eq(dd_sub_ieee(infinite, one), infinite));
    assert_true(dd_eq(dd_mul_ieee(huge, huge), infinite));
    assert_true(dd_eq(dd_div_ieee(huge, huge), one));
    assert_true(dd_eq(dd_fma(huge, huge, one), infinite));
    assert_true(dd_eq(dd_pow(huge, huge), infinite));
    assert_true(dd_eq(dd_cosh(huge), infinite));
    assert_true(dd_eq(dd_fdim(infinite, one), infinite));
}

RUN_TESTS(cmocka_unit_test(the_plain_names_become_the_finite_forms),
          cmocka_unit_test(the_ieee_forms_and_other_functions_keep_their_special_values))
