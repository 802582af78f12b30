/* The true values that MPFR does not give directly, against other ways to the same numbers. */
#include "core/random.h"
#include "formats/function.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

enum {
    BITS = 120,
    WIDE = 400,
    DRAWS = 60,
};

static void exact(mpfr_ptr truth, const char *name, double x, double y)
{
    const Format format = format_named("f32");
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    function_exact(function_find(name), &format, truth, first, second);
}

static void require_agreement(mpfr_srcptr value, mpfr_srcptr other, const char *name, double x)
{
    MPFR_DECL_INIT(gap, 53);
    mpfr_reldiff(gap, other, value, MPFR_RNDN);
    const double relative = fabs(mpfr_get_d(gap, MPFR_RNDN));
    require(relative < 0x1p-105, "%s(%a) is off by %g", name, x, relative);
}

static double draw(Random *random, long least, long greatest)
{
    const double significand = 1 + ldexp((double)(random_next(random) >> 12), -52);
    return ldexp(significand, (int)random_between(random, least, greatest));
}

TEST(the_inverses_undo_their_functions)
{
    Random random = random_stream(1, 0);
    MPFR_DECL_INIT(root, BITS);
    MPFR_DECL_INIT(back, WIDE);
    MPFR_DECL_INIT(given, 53);
    for (int i = 0; i < DRAWS; i++) {
        const double small = draw(&random, i % 2 ? -1074 : -8, -1);
        const double x = i % 3 == 0 && small > 0x1p-50 ? 2 - small : small;
        exact(root, "erfcinv", x, 0);
        mpfr_erfc(back, root, MPFR_RNDN);
        mpfr_set_d(given, x, MPFR_RNDN);
        require_agreement(back, given, "erfcinv", x);

        exact(root, "erfinv", -small, 0);
        mpfr_erf(back, root, MPFR_RNDN);
        mpfr_set_d(given, -small, MPFR_RNDN);
        require_agreement(back, given, "erfinv", -small);

        exact(root, "normcdfinv", small, 0);
        function_find("normcdf")->unary(back, root, MPFR_RNDN);
        mpfr_set_d(given, small, MPFR_RNDN);
        require_agreement(back, given, "normcdfinv", small);
    }
}

TEST(half_turns_and_erfcx_equal_their_plain_formulas)
{
    Random random = random_stream(2, 0);
    MPFR_DECL_INIT(value, BITS);
    MPFR_DECL_INIT(plain, WIDE);
    MPFR_DECL_INIT(other, WIDE);
    for (int i = 0; i < DRAWS; i++) {
        const double x = draw(&random, -12, 26) * (i % 2 && i < 30 ? -0x1p-22 : 1);
        mpfr_const_pi(plain, MPFR_RNDN);
        mpfr_mul_d(plain, plain, x, MPFR_RNDN);
        mpfr_sin_cos(plain, other, plain, MPFR_RNDN);
        exact(value, "sinpi", x, 0);
        require_agreement(value, plain, "sinpi", x);
        exact(value, "cospi", x, 0);
        require_agreement(value, other, "cospi", x);

        exact(value, "erfcx", x, 0);
        mpfr_set_d(plain, x, MPFR_RNDN);
        mpfr_erfc(other, plain, MPFR_RNDN);
        mpfr_sqr(plain, plain, MPFR_RNDN);
        mpfr_exp(plain, plain, MPFR_RNDN);
        mpfr_mul(plain, plain, other, MPFR_RNDN);
        require_agreement(value, plain, "erfcx", x);
    }
}

/* I_n(x) is the mean of exp(x cos t) cos(n t), which the trapezoid rule gets to any accuracy. */
TEST(the_bessel_series_equal_their_integrals)
{
    enum {
        NODES = 512
    };
    static const double arguments[] = {0.001, -0.7, 3, 41.5, -700};
    MPFR_DECL_INIT(value, BITS);
    MPFR_DECL_INIT(cosine, WIDE);
    MPFR_DECL_INIT(term, WIDE);
    MPFR_DECL_INIT(sum, WIDE);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(arguments); i++) {
        mpfr_set_zero(sum, 1);
        for (int node = 0; node < NODES; node++) {
            mpfr_const_pi(cosine, MPFR_RNDN);
            mpfr_mul_d(cosine, cosine, 2.0 * node / NODES, MPFR_RNDN);
            mpfr_cos(cosine, cosine, MPFR_RNDN);
            mpfr_mul_d(term, cosine, arguments[i / 2], MPFR_RNDN);
            mpfr_exp(term, term, MPFR_RNDN);
            mpfr_pow_ui(cosine, cosine, i % 2, MPFR_RNDN);
            mpfr_fma(sum, term, cosine, sum, MPFR_RNDN);
        }
        mpfr_div_ui(sum, sum, NODES, MPFR_RNDN);
        const char *name = i % 2 ? "cyl_bessel_i1" : "cyl_bessel_i0";
        exact(value, name, arguments[i / 2], 0);
        require_agreement(value, sum, name, arguments[i / 2]);
    }
}

TEST(exact_and_special_cases_are_as_c_and_cuda_define_them)
{
    const double nan = (double)NAN;
    const struct {
        const char *name;
        double x;
        double y;
        double value;
    } cases[] = {
        {"rsqrt", -0.0, 0, -HUGE_VAL},
        {"rcbrt", -8, 0, -0.5},
        {"rhypot", 0, -4, 0.25},
        {"rhypot", HUGE_VAL, nan, 0},
        {"sinpi", -3, 0, -0.0},
        {"sinpi", 1.5, 0, -1},
        {"sinpi", HUGE_VAL, 0, nan},
        {"cospi", 1.5, 0, 0},
        {"cospi", -7, 0, -1},
        {"cospi", 1e300, 0, 1},
        {"erfinv", -0.0, 0, -0.0},
        {"erfinv", -1, 0, -HUGE_VAL},
        {"erfinv", 1.5, 0, nan},
        {"erfcinv", 1, 0, 0},
        {"erfcinv", 2, 0, -HUGE_VAL},
        {"erfcinv", -1, 0, nan},
        {"normcdfinv", 0.5, 0, 0},
        {"normcdfinv", 0, 0, -HUGE_VAL},
        {"normcdf", 0, 0, 0.5},
        {"erfcx", HUGE_VAL, 0, 0},
        {"erfcx", -HUGE_VAL, 0, HUGE_VAL},
        {"logb", 0x1p-140, 0, -140},
        {"logb", 0, 0, -HUGE_VAL},
        {"j1", -HUGE_VAL, 0, -0.0},
        {"cyl_bessel_i0", 0, 0, 1},
        {"cyl_bessel_i1", -0.0, 0, -0.0},
        {"nextafter", 1, 0, 0x1.fffffep-1},
        {"nextafter", 0, -1, -0x1p-149},
        {"nextafter", -0x1p-149, 1, -0.0},
        {"nextafter", 1, nan, nan},
    };
    MPFR_DECL_INIT(truth, BITS);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        exact(truth, cases[i].name, cases[i].x, cases[i].y);
        const double due = cases[i].value;
        require(isnan(due) ? mpfr_nan_p(truth)
                           : !mpfr_nan_p(truth) && mpfr_cmp_d(truth, due) == 0 &&
                                 !mpfr_signbit(truth) == !signbit(due),
                "%s(%a, %a) is %a", cases[i].name, cases[i].x, cases[i].y,
                mpfr_get_d(truth, MPFR_RNDN));
    }
}

RUN_TESTS(cmocka_unit_test(the_inverses_undo_their_functions),
          cmocka_unit_test(half_turns_and_erfcx_equal_their_plain_formulas),
          cmocka_unit_test(the_bessel_series_equal_their_integrals),
          cmocka_unit_test(exact_and_special_cases_are_as_c_and_cuda_define_them))
