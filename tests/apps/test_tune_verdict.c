/* The verdicts of `fpmap tune`, on kernels that a norm, or two references that agree, would pass.
 */
#include <math.h>

#include "apps/tune/plain.h"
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

static char *hidden_in(const char *body, double tolerance)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "k.cu", NULL);
    g_autofree char *text =
        g_strdup_printf("__global__ void k(real *x, float *f, double d, int n) {\n%s\n}", body);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_ptr_array_add(types, "real");
    scratch_write(folder, "k.cu", text);
    UserKernel kernel;
    require_ok(user_kernel_read(&kernel, &(KernelRequest){path, .types = types}, &error));
    char *hidden = plain_hidden_rounding(&kernel, &(Tolerance){.relative = tolerance});
    user_kernel_clear(&kernel);
    return hidden;
}

TEST(a_plain_float_that_could_hide_an_error_is_named)
{
    const struct {
        const char *body;
        double tolerance;
        const char *named;
    } cases[] = {
        {"float sum = 0; for (int i = 0; i < n; i++) sum += f[i]; x[0] = sum;", 1e-2,
         "sum is a float"},
        {"float a = 1, b = 0; b = b + f[0]; x[0] = a;", 1e-2, "b is a float"},
        {"float gap = (float)x[0] - (float)x[1]; x[0] = gap;", 1e-2, "gap is a float"},
        {"atomicAdd(&f[0], (float)x[0]);", 1e-2, "f is a float"},
        {"const float h = 1.0f / n; x[0] *= h;", 1e-9, "h is a float"},
        {"double sum = 0; sum += (double)x[0]; x[0] = sum;", 1e-15, "sum is a double"},
        {"double sum = 0; sum += (double)x[0]; x[0] = sum;", 1e-6, NULL},
        {"const float h = 1.0f / n; x[0] *= h;", 1e-5, NULL},
        {"float copy = f[n], half = -0.5f; x[0] = x[0] * copy * half * d;", 1e-30, NULL},
        {"f[0] = (float)(x[0] - x[1]);", 1e-5, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *hidden = hidden_in(cases[i].body, cases[i].tolerance);
        require(cases[i].named ? hidden && strstr(hidden, cases[i].named) : !hidden, "%s: %s",
                cases[i].body, hidden ? hidden : "nothing is named");
    }
    json_decref(expect("not shown", "float t = (float)x[i] - 1; y[i] = t;",
                       WORDS(TUNE_ARRAYS, "--formats", "f32", "--tolerance", "1e-2")));
}

RUN_TESTS(cmocka_unit_test(every_value_is_judged_and_the_named_atol_passes),
          cmocka_unit_test(an_update_that_is_lost_is_stagnation),
          cmocka_unit_test(references_that_collapse_alike_are_widened_until_they_converge),
          cmocka_unit_test(the_noise_spares_exact_results_and_lets_loops_end),
          cmocka_unit_test(
              a_zero_that_the_reference_cannot_resolve_is_not_shown_until_an_atol_settles_it),
          cmocka_unit_test(a_plain_float_that_could_hide_an_error_is_named))
