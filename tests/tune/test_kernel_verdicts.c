/* The verdicts of `fpmap tune`, on kernels that a norm, or two references that agree, would pass.
 */
#include <math.h>

#include "tests/support/check.h"
#include "tests/support/tune.h"

#define IN_F32 "--formats", "f32", "--tolerance", "1e-6"

/* Returns the record of f32. */
static json_t *expect(const char *verdict, const char *body, const char *const *words)
{
    g_auto(Outcome) outcome = tune(body, words, g_str_equal(verdict, "met") ? 0 : 1);
    g_autoptr(json_t) results = tune_results(&outcome);
    json_t *record = json_object_get(results, "real=f32");
    assert_string_equal(record_text(record, "verdict"), verdict);
    return json_incref(record);
}

TEST(every_value_is_judged_and_the_named_atol_passes)
{
    const char *versine = "y[i] = 1 - cos(ldexp(real(1), -i / 3));";
    int misses = 0;
    for (int i = 0; i < 64; i++) {
        const int power = -i / 3;
        const double exact = 2 * pow(sin(ldexp(0.5, power)), 2);
        misses += fabs((double)(1 - cosf(ldexpf(1, power))) - exact) > 1e-6 * exact;
    }
    g_autoptr(json_t) each = expect("not met", versine, WORDS(TUNE_ARRAYS, IN_F32));
    require_near(record_number(each, "misses"), misses, 0);
    require_near(record_number(each, "rel_error"), 1, 1e-12);
    g_autofree char *atol = g_strdup_printf("%g", record_number(each, "atol_needed"));
    require_contains(record_text(each, "verdict_remedy"), atol);
    json_decref(expect("met", versine, WORDS(TUNE_ARRAYS, IN_F32, "--atol", atol)));
    g_autoptr(json_t) norm = expect("met", versine, WORDS(TUNE_ARRAYS, IN_F32, "--norm"));
    require_near(record_number(norm, "rel_error"), record_number(each, "norm_error"), 1e-12);
}

TEST(an_update_that_is_lost_is_stagnation)
{
    const char *push = "y[i] += R(1e-5) * x[i];";
    g_autoptr(json_t) far =
        expect("not met", push, WORDS("--arg", "x=random:64:0:1", "y=random:64:1000:2000", IN_F32));
    assert_string_equal(record_text(far, "outcome"), "stagnation");
    require_contains(record_text(far, "verdict_reason"), "no value of y moved, where 64 should");
    json_decref(expect("met", push, WORDS("--arg", "x=random:64:1:2", "y=random:99:1:2", IN_F32)));
}

/* Each gives x in exact arithmetic, and one wrong answer in every format under 300 bits. */
TEST(references_that_collapse_alike_are_widened_until_they_converge)
{
    static const char *const collapses[] = {
        "real v = x[i];\nfor (int k = 0; k < 400; k++) v = sqrt(v);\nfor (int k = 0; k < 400; k++) "
        "v *= v;\ny[i] = v;",
        "real big = 3;\nfor (int k = 0; k < 6; k++) big *= big;\ny[i] = ldexp(ldexp(x[i], -300) + "
        "big - big, 300);",
        "y[i] = ldexp(log(exp(ldexp(x[i], -400))), 400);",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(collapses); i++) {
        g_autoptr(json_t) record = expect(
            "not met", collapses[i], WORDS("--arg", "x=random:64:2:2", "y=random:64:5:6", IN_F32));
        require_contains(record_text(record, "verdict_reason"), "and should be 2");
    }
}

TEST(the_noise_spares_exact_results_and_lets_loops_end)
{
    json_decref(
        expect("met",
               "real sum = 0, term = 1, root = sqrt(x[i]);\n"
               "for (int k = 1; sum + term != sum; k++) { sum += term; term *= root / k; }\n"
               "y[i] = i % 2 ? sum : ceil(real(6) / 3) - 2 + (root * 2 - root - root);",
               WORDS(TUNE_ARRAYS, "--formats", "f32", "--tolerance", "1e-5")));
}

TEST(a_zero_that_the_reference_cannot_resolve_is_not_shown_until_an_atol_settles_it)
{
    const char *body = "y[i] = i ? x[i] : sqrt(x[i]) * sqrt(x[i]) - x[i];";
    g_autoptr(json_t) record = expect("not shown", "y[i] = i ? x[i] : 1 + ldexp(x[i], -300) - 1;",
                                      WORDS(TUNE_ARRAYS, IN_F32));
    require_contains(record_text(record, "verdict_remedy"), "--atol");
    json_decref(expect("met", body, WORDS(TUNE_ARRAYS, IN_F32, "--atol", "1e-6")));
}

TEST(the_rounding_of_a_kernels_own_floats_is_measured)
{
    /* In floats, 1 - exp(-t) is 2^-24 for this t, which is 88% too much. */
    const double t = 1.0 / 31536000;
    g_autoptr(json_t) record =
        expect("not met",
               "typedef float narrow;\nconstexpr float year = 31536000;\nnarrow t = 1.0f / "
               "year;\nauto decay = 1.0f - expf(-t);\ny[i] = x[i] * decay;",
               WORDS(TUNE_ARRAYS, IN_F32));
    require_near(record_number(record, "rel_error"), 0x1p-24 / -expm1(-t) - 1, 1e-6);
    json_decref(expect(
        "met", "double sum = 0.1;\nfor (int k = 0; k < 64; k++) sum += (double)x[k];\ny[i] = sum;",
        WORDS(TUNE_ARRAYS, IN_F32)));
}

TEST(floats_that_cannot_be_widened_leave_it_not_shown)
{
    static const char *const bodies[] = {
        "volatile float t = i + 0.5f; y[i] = x[i] * t;",
        "y[i] = x[i] * __int_as_float(0x3f800000 + i);",
        "union { int bits; float value; } one = {0x3f800000};\ny[i] = x[i] * one.value;"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autoptr(json_t) record = expect("not shown", bodies[i], WORDS(TUNE_ARRAYS, IN_F32));
        require_contains(record_text(record, "verdict_reason"), "k.cu:3");
    }
}

RUN_TESTS(cmocka_unit_test(every_value_is_judged_and_the_named_atol_passes),
          cmocka_unit_test(an_update_that_is_lost_is_stagnation),
          cmocka_unit_test(references_that_collapse_alike_are_widened_until_they_converge),
          cmocka_unit_test(the_noise_spares_exact_results_and_lets_loops_end),
          cmocka_unit_test(
              a_zero_that_the_reference_cannot_resolve_is_not_shown_until_an_atol_settles_it),
          cmocka_unit_test(the_rounding_of_a_kernels_own_floats_is_measured),
          cmocka_unit_test(floats_that_cannot_be_widened_leave_it_not_shown))
