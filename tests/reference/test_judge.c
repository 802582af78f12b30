/* The judge, on results whose errors are known by hand, and the operands that it is given. */
#include "reference/judge.h"
#include "reference/operands.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

static Judgement judgement_on(const char *format_name, const char *operation, const char *x,
                              const char *y, const char *result)
{
    const Format format = format_named(format_name);
    Judge judge;
    Operands numbers;
    judge_init(&judge, &format, false);
    operands_init(&numbers, &format);
    const char *const texts[] = {x, y, result};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(mpfr_set_str(numbers.value[i], texts[i], 0, MPFR_RNDN), 0);
    }
    const Judgement judgement =
        judge_result(&judge, operation_find(operation, NULL), numbers.view, numbers.view[2]);
    operands_clear(&numbers);
    judge_clear(&judge);
    return judgement;
}

TEST(a_third_in_single_precision_is_a_third_of_an_ulp_off)
{
    const Judgement nearest = judgement_on("f32", "div", "1", "3", "0x1.555556p-2");
    require_near(nearest.ulps, 1.0 / 3, 1e-12);
    require_near(nearest.bits, 25, 1e-9);
    assert_true(nearest.in_range && !nearest.misrounded && !nearest.wrong);
    const Judgement below = judgement_on("f32", "div", "1", "3", "0x1.555554p-2");
    require_near(below.ulps, 2.0 / 3, 1e-12);
    assert_true(below.misrounded && !below.wrong);
}

TEST(a_tie_must_go_to_even)
{
    assert_false(judgement_on("f16", "add", "2048", "1", "2048").misrounded);
    assert_true(judgement_on("f16", "add", "2048", "1", "2050").misrounded);
    require_near(judgement_on("f16", "add", "2048", "1", "2050").ulps, 0.5, 0);
}

TEST(a_term_far_below_the_last_place_is_still_an_error)
{
    assert_true(isfinite(judgement_on("mp128", "add", "1", "0x1p-100000", "1").bits));
    assert_true(isinf(judgement_on("mp128", "add", "1", "0", "1").bits));
}

TEST(a_pair_counts_106_bits)
{
    const Judgement judgement = judgement_on("dd", "add", "1", "0x3p-105", "1");
    require_near(judgement.ulps, 3, 0);
    assert_false(judgement.misrounded);
}

TEST(special_values_are_counted_apart)
{
    assert_false(judgement_on("f16", "mul", "300", "300", "inf").wrong);
    assert_false(judgement_on("f16", "mul", "300", "300", "inf").in_range);
    assert_true(judgement_on("f16", "mul", "300", "300", "65504").wrong);
    assert_true(judgement_on("dd", "add", "inf", "1", "nan").wrong);
    assert_true(judgement_on("f32", "add", "-0", "-0", "0").wrong);
    assert_false(judgement_on("f32", "div", "0", "0", "nan").wrong);
    assert_true(judgement_on("f32", "add", "1", "1", "nan").bits == 0);
}

TEST(a_subnormal_result_is_measured_in_the_smallest_number)
{
    const Judgement flushed = judgement_on("f32", "mul", "0x1p-100", "0x3p-49", "0");
    require_near(flushed.ulps, 3, 0);
    assert_false(flushed.in_range);
}

TEST(each_class_of_operand_is_what_it_says)
{
    const Format format = format_named("f64");
    const Operation *add = operation_find("add", NULL);
    Operands operands;
    operands_init(&operands, &format);
    double widest[OPERANDS_CLASS_COUNT] = {0};
    double deepest[OPERANDS_CLASS_COUNT] = {1, 1, 1, 1};
    for (OperandClass kind = 0; kind < OPERANDS_SPECIAL; kind++) {
        for (size_t i = 0; i < 2000; i++) {
            operands_draw(&operands, &format, add, kind, 1, i);
            const double x = mpfr_get_d(operands.view[0], MPFR_RNDN);
            const double y = mpfr_get_d(operands.view[1], MPFR_RNDN);
            assert_true(mpfr_cmp_d(operands.view[0], x) == 0 &&
                        mpfr_cmp_d(operands.view[1], y) == 0);
            assert_true(kind != OPERANDS_CANCELLING || fabs(x + y) <= fabs(x) / 4);
            widest[kind] = fmax(widest[kind], fabs(log2(fabs(x))));
            deepest[kind] = fmin(deepest[kind], fabs((x + y) / x));
        }
    }
    require_near(widest[OPERANDS_RANDOM], 20.5, 0.5);
    assert_true(widest[OPERANDS_WIDE] > 1030 && deepest[OPERANDS_CANCELLING] == 0);
    assert_int_equal(operands_count(add, OPERANDS_SPECIAL, 5), 13 * 13);
    operands_clear(&operands);
}

TEST(an_error_is_recorded_as_far_as_a_double_holds_it)
{
    static const struct {
        double log2_error;
        const char *record;
    } cases[] = {
        {-2, "{\"bits\":2.0,\"rel_error\":0.25}\n"},
        {3, "{\"bits\":0.0,\"rel_error\":8.0}\n"},
        {-4000, "{\"bits\":4000.0}\n"},
        {HUGE_VAL, "{\"bits\":0.0}\n"},
        {-HUGE_VAL, "{\"bits\":24.0,\"error_free\":true,\"rel_error\":0.0}\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) record = json_object();
        judge_record_error(cases[i].log2_error, 24, record);
        g_autofree char *line = record_line(record);
        assert_string_equal(line, cases[i].record);
    }
}

RUN_TESTS(cmocka_unit_test(an_error_is_recorded_as_far_as_a_double_holds_it),
          cmocka_unit_test(a_third_in_single_precision_is_a_third_of_an_ulp_off),
          cmocka_unit_test(a_tie_must_go_to_even),
          cmocka_unit_test(a_term_far_below_the_last_place_is_still_an_error),
          cmocka_unit_test(a_pair_counts_106_bits),
          cmocka_unit_test(special_values_are_counted_apart),
          cmocka_unit_test(a_subnormal_result_is_measured_in_the_smallest_number),
          cmocka_unit_test(each_class_of_operand_is_what_it_says))
