/* Values held to a tolerance, against the definition worked out in exact rationals. */
#include <math.h>

#include "core/random.h"
#include "reference/tolerance.h"
#include "tests/support/check.h"

enum {
    COUNT = 8
};

static Deviation compare(Tolerance tolerance, const double *results, const double *references,
                         size_t count)
{
    Deviation deviation = {.tolerance = tolerance};
    for (size_t i = 0; i < count; i++) {
        deviation_add(&deviation, i, (long double)results[i], (long double)references[i]);
    }
    return deviation;
}

static bool is_close(const Tolerance *tolerance, double result, double reference)
{
    MPFR_DECL_INIT(difference, 4096);
    MPFR_DECL_INIT(allowed, 4096);
    mpfr_set_d(difference, result, MPFR_RNDN);
    mpfr_sub_d(difference, difference, reference, MPFR_RNDN);
    mpfr_set_d(allowed, fabs(reference), MPFR_RNDN);
    mpfr_mul_d(allowed, allowed, tolerance->relative, MPFR_RNDN);
    mpfr_add_d(allowed, allowed, tolerance->absolute, MPFR_RNDN);
    return mpfr_cmpabs(difference, allowed) <= 0;
}

static double any_size(Random *random, int least, int greatest)
{
    return ldexp((double)random_between(random, -1000, 1000),
                 (int)random_between(random, least, greatest));
}

TEST(misses_are_those_of_the_definition_and_the_named_atol_passes)
{
    Random random = random_stream(1, 0);
    for (int round = 0; round < 2000; round++) {
        Tolerance tolerance = {fabs(any_size(&random, -40, -11)),
                               round % 2 ? fabs(any_size(&random, -60, 0)) : 0, false};
        double results[COUNT];
        double references[COUNT];
        size_t misses = 0;
        for (size_t i = 0; i < COUNT; i++) {
            references[i] = any_size(&random, -40, 10);
            results[i] = references[i] + any_size(&random, -90, -30);
            misses += !is_close(&tolerance, results[i], references[i]);
        }
        const Deviation first = compare(tolerance, results, references, COUNT);
        require(first.misses == misses && deviation_is_within(&first) == (misses == 0),
                "round %d has %zu misses, not %zu", round, first.misses, misses);
        tolerance.absolute = fmax(tolerance.absolute, deviation_atol_needed(&first));
        const Deviation second = compare(tolerance, results, references, COUNT);
        require(deviation_is_within(&second), "--atol %g does not pass", tolerance.absolute);
        tolerance.absolute /= 1.11;
        const Deviation third = compare(tolerance, results, references, COUNT);
        require(misses == 0 || !deviation_is_within(&third), "--atol %g is enough",
                tolerance.absolute);
    }
}

TEST(a_small_value_is_not_hidden_by_a_large_one_unless_normwise)
{
    const double results[] = {1, 0};
    const double references[] = {1, 5e-9};
    const Deviation each = compare((Tolerance){.relative = 1e-6}, results, references, 2);
    const Deviation norm = compare((Tolerance){1e-6, .normwise = true}, results, references, 2);
    g_autofree char *why = deviation_explain(&each, "y");
    assert_string_equal(why, "1 of the 2 values of y misses; y[1] is 0, and should be 5e-09");
    assert_true(deviation_error(&each) == 1 && !deviation_is_within(&each));
    assert_true(deviation_is_within(&norm));
}

TEST(what_is_not_finite_passes_only_where_the_reference_has_the_same)
{
    const double values[] = {1, HUGE_VAL, -HUGE_VAL, (double)NAN};
    for (size_t i = 0; i < 16; i++) {
        const Deviation deviation =
            compare((Tolerance){0.5, 1e300, i % 2}, &values[i / 4], &values[i % 4], 1);
        assert_true(deviation_is_within(&deviation) == (i / 4 == i % 4));
        assert_true(deviation_atol_needed(&deviation) == (i / 4 == i % 4 ? 0 : HUGE_VAL));
    }
}

TEST(integers_are_judged_by_how_many_differ)
{
    for (int normwise = 0; normwise < 2; normwise++) {
        Deviation deviation = {.tolerance = {0.02, 5, normwise}};
        for (size_t i = 0; i < 100; i++) {
            deviation_add_integer(&deviation, i, 0x1p62L + (i == 7), 0x1p62L);
        }
        require_near((double)deviation_error(&deviation), 0.01, 1e-15);
        assert_true(deviation_is_within(&deviation) == normwise);
    }
}

TEST(an_underflow_beyond_the_range_of_a_long_double_is_a_miss)
{
    MPFR_DECL_INIT(result, 64);
    MPFR_DECL_INIT(reference, 64);
    mpfr_set_zero(result, 1);
    mpfr_set_ui_2exp(reference, 1, -100000, MPFR_RNDN);
    Deviation deviation = {.tolerance.relative = 0.5};
    deviation_add_mpfr(&deviation, 0, result, reference);
    assert_true(deviation.misses == 1 && deviation_error(&deviation) == 1);
}

static Deviation update(double atol, size_t lost, long double lost_size, size_t kept,
                        long double kept_size)
{
    Deviation whole = {.tolerance = {1e-6, atol, false}};
    for (size_t i = 0; i < lost + kept; i++) {
        Deviation part = {.tolerance = whole.tolerance};
        deviation_add_update(&part, i < lost ? lost_size : kept_size, i < lost);
        deviation_merge(&whole, &part);
    }
    return whole;
}

TEST(lost_updates_are_stagnation_when_they_are_much_of_the_movement_or_most_of_the_count)
{
    const Deviation odd_one = update(0, 1, 1e-9L, 99, 1e-3L);
    const Deviation many = update(0, 30, 1e-5L, 70, 1e-4L);
    const Deviation dwarfed = update(0, 99, 1e-5L, 1, 1000);
    const Deviation allowed = update(deviation_atol_needed(&dwarfed), 99, 1e-5L, 1, 1000);
    assert_true(deviation_is_within(&odd_one) && deviation_is_within(&allowed));
    assert_true(deviation_stagnates(&many) && !deviation_is_within(&dwarfed));
}

RUN_TESTS(cmocka_unit_test(misses_are_those_of_the_definition_and_the_named_atol_passes),
          cmocka_unit_test(a_small_value_is_not_hidden_by_a_large_one_unless_normwise),
          cmocka_unit_test(what_is_not_finite_passes_only_where_the_reference_has_the_same),
          cmocka_unit_test(integers_are_judged_by_how_many_differ),
          cmocka_unit_test(an_underflow_beyond_the_range_of_a_long_double_is_a_miss),
          cmocka_unit_test(
              lost_updates_are_stagnation_when_they_are_much_of_the_movement_or_most_of_the_count))
