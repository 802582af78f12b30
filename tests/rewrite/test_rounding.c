/* The one definition of rounding, computed on the host and judged by MPFR. */
#include "rewrite/control.h"
#include "rewrite/rng.h"
#include "tests/support/check.h"
#include "tests/support/interpreter.h"
#include "tests/support/rounding.h"

enum {
    SAMPLES = 400
};

typedef struct {
    StepType type;
    Binary format;
    bool quick;
} Case;

static const Case cases[] = {
    {STEP_F32, {5, 10}, false},  {STEP_F32, {8, 7}, false},   {STEP_F32, {8, 22}, false},
    {STEP_F32, {7, 23}, false},  {STEP_F32, {2, 1}, false},   {STEP_F32, {5, 10}, true},
    {STEP_F32, {8, 7}, true},    {STEP_F32, {8, 10}, true},   {STEP_F32, {8, 11}, true},
    {STEP_F32, {8, 21}, true},   {STEP_F32, {7, 21}, true},   {STEP_F32, {7, 1}, true},
    {STEP_F32, {8, 1}, true},    {STEP_F32, {2, 1}, true},    {STEP_F32, {4, 3}, true},
    {STEP_F64, {5, 10}, false},  {STEP_F64, {8, 23}, false},  {STEP_F64, {11, 51}, false},
    {STEP_F64, {11, 30}, false}, {STEP_F64, {10, 52}, false}, {STEP_F64, {11, 1}, false},
    {STEP_F64, {8, 23}, true},   {STEP_F64, {5, 10}, true},   {STEP_F64, {11, 25}, true},
    {STEP_F64, {11, 26}, true},  {STEP_F64, {11, 50}, true},  {STEP_F64, {10, 50}, true},
    {STEP_F64, {10, 1}, true},   {STEP_F64, {2, 1}, true},
};

static const Case own_cases[] = {
    {STEP_F32, {8, 23}, false}, {STEP_F32, {8, 23}, true},   {STEP_F64, {11, 52}, false},
    {STEP_F32, {5, 10}, true},  {STEP_F64, {11, 40}, false}, {STEP_F64, {11, 52}, true},
    {STEP_F64, {8, 23}, true},
};

static int operand_count(int usual)
{
    const char *asked = g_getenv("FPMAP_TEST_OPERANDS");
    return asked ? (int)g_ascii_strtoll(asked, NULL, 10) : usual;
}

static void prepare(Interpreter *interpreter, Case given, StepKind kind, const char *words)
{
    g_autofree char *mode =
        g_strdup_printf("e%dm%d%s", given.format.exponent_bits, given.format.fraction_bits, words);
    interpreter_init(interpreter);
    interpreter_add(interpreter, kind, given.type, NULL, NULL);
    interpreter_rewrite(interpreter, mode, (RewriteOptions){.quick = given.quick});
}

/* Quick code may give up only on numbers that are far from those of an ordinary kernel. */
static bool gave_up(Interpreter *interpreter, const double operands[3], double expected)
{
    const bool alarmed = interpreter->control[CONTROL_ALARM];
    const double sizes = fabs(operands[0]) + fabs(operands[1]) + fabs(operands[2]) + fabs(expected);
    require(!alarmed || interpreter->rewritten.may_alarm, "an alarm that was not foretold");
    require(!alarmed || !(sizes < 0x1p100), "an alarm for %a, %a and %a", operands[0], operands[1],
            operands[2]);
    interpreter->control[CONTROL_ALARM] = 0;
    return alarmed;
}

#define require_case(condition, got, expected)                                                     \
    require(condition, "e%dm%d in type %d, quick %d, kind %d of %a, %a, %a: %a and not %a",        \
            given.format.exponent_bits, given.format.fraction_bits, given.type, given.quick, kind, \
            operands[0], operands[1], operands[2], got, expected)

typedef void Check(Interpreter *interpreter, Case given, StepKind kind, double operands[3]);

static void try_all(const Case *list, size_t count, const char *words, int tries, Check *check)
{
    for (size_t i = 0; i < count; i++) {
        for (StepKind kind = STEP_ADD; kind <= STEP_SQRT; kind++) {
            g_auto(Interpreter) interpreter;
            prepare(&interpreter, list[i], kind, words);
            Random random = random_stream(i, kind);
            for (int k = 0; k < tries; k++) {
                double operands[3];
                oracle_operands(&random, list[i].format, kind, operands);
                check(&interpreter, list[i], kind, operands);
            }
        }
    }
}

static void check_nearest(Interpreter *interpreter, Case given, StepKind kind, double operands[3])
{
    const double expected = oracle_round(given.format, kind, operands, MPFR_RNDN);
    const double got = interpreter_run(interpreter, operands);
    require_case(gave_up(interpreter, operands, expected) || oracle_same(got, expected), got,
                 expected);
}

TEST(operations_round_once_to_nearest)
{
    try_all(cases, G_N_ELEMENTS(cases), "", operand_count(6000), check_nearest);
}

static double flushed(Binary format, double value)
{
    return fabs(value) < binary_least_normal(format) ? copysign(0, value) : value;
}

static void check_flushed(Interpreter *interpreter, Case given, StepKind kind, double operands[3])
{
    const double normal[] = {flushed(given.format, operands[0]), flushed(given.format, operands[1]),
                             flushed(given.format, operands[2])};
    const double expected =
        flushed(given.format, oracle_round(given.format, kind, normal, MPFR_RNDN));
    const double got = interpreter_run(interpreter, operands);
    require_case(gave_up(interpreter, operands, expected) || oracle_same(got, expected), got,
                 expected);
}

TEST(flushing_takes_operands_and_results)
{
    try_all(cases, G_N_ELEMENTS(cases), "+ftz", 300, check_flushed);
    try_all(own_cases, G_N_ELEMENTS(own_cases), "+ftz", 300, check_flushed);
}

TEST(operands_are_rounded_to_the_format_first)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Case given = cases[i];
        const StepKind kind = STEP_MULTIPLY;
        const Binary near = {MIN(given.format.exponent_bits + 1, given.type == STEP_F32 ? 8 : 11),
                             MIN(given.format.fraction_bits + 4, given.type == STEP_F32 ? 23 : 52)};
        g_auto(Interpreter) interpreter;
        prepare(&interpreter, given, kind, "");
        Random random = random_stream(i, 0);
        for (int k = 0; k < operand_count(6000); k++) {
            double operands[3];
            oracle_operands(&random, near, STEP_ADD, operands);
            operands[1] = 1;
            const double expected = oracle_round(given.format, STEP_CONVERT, operands, MPFR_RNDN);
            const double got = interpreter_run(&interpreter, operands);
            require_case(gave_up(&interpreter, operands, expected) || oracle_same(got, expected),
                         got, expected);
        }
    }
}

/* Five standard deviations, and one count for a share that is all but 0 or 1. */
static bool is_likely(int count, int samples, double share)
{
    return fabs(count - samples * share) <= 5 * sqrt(samples * share * (1 - share)) + 2;
}

static void check_stochastic(Interpreter *interpreter, Case given, StepKind kind,
                             double operands[3])
{
    const double nearest = oracle_round(given.format, kind, operands, MPFR_RNDN);
    const double below = oracle_round(given.format, kind, operands, MPFR_RNDD);
    const double above = oracle_round(given.format, kind, operands, MPFR_RNDU);
    const bool exact = !(below < above);
    int ups = 0;
    for (int sample = 0; sample < (exact ? 8 : SAMPLES); sample++) {
        interpreter->thread++;
        const double got = interpreter_run(interpreter, operands);
        if (gave_up(interpreter, operands, nearest)) {
            return;
        }
        require_case(exact ? oracle_same(got, nearest)
                           : oracle_same(got, below) || oracle_same(got, above),
                     got, nearest);
        ups += got == above;
    }
    if (!exact && isfinite(above - below)) {
        const double share = oracle_share(given.format, kind, operands);
        require_case(is_likely(ups, SAMPLES, share), (double)ups / SAMPLES, share);
    }
}

TEST(stochastic_rounding_picks_a_neighbour_by_its_nearness)
{
    try_all(own_cases, G_N_ELEMENTS(own_cases), "+sr", operand_count(6000) / 30, check_stochastic);
}

/* The sum is `sixteenths` of an ulp above 1. It is the thread's second rounding. */
static void check_mirror_images(StepType type, bool quick, int sixteenths)
{
    const double ulp = type == STEP_F32 ? 0x1p-23 : 0x1p-52;
    const double operands[] = {1, sixteenths * ulp / 16, 0};
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    interpreter_add(&interpreter, STEP_MULTIPLY, type, NULL, NULL);
    interpreter_add(&interpreter, STEP_ADD, type, NULL, NULL);
    const RewriteOptions options = {{.noise = NOISE_SR, .extreme = true}, .quick = quick};
    interpreter_rewrite(&interpreter, NULL, options);
    int ups = 0;
    for (interpreter.thread = 0; interpreter.thread < 200; interpreter.thread++) {
        interpreter.control[CONTROL_SEED + 1] = 0;
        const double first = interpreter_run(&interpreter, operands);
        interpreter.control[CONTROL_SEED + 1] = RNG_MIRROR >> 32;
        const double second = interpreter_run(&interpreter, operands);
        require(fmin(first, second) == 1 && fmax(first, second) == (sixteenths > 0 ? 1 + ulp : 1),
                "%d sixteenths round to %a and %a", sixteenths, first, second);
        ups += first > 1;
    }
    assert_true(sixteenths == 0 || is_likely(ups, 200, 0.5));
}

TEST(a_run_and_its_mirror_image_round_an_inexact_result_both_ways)
{
    for (int i = 0; i < 4 * 16; i++) {
        check_mirror_images(i % 2 ? STEP_F32 : STEP_F64, i / 2 % 2, i / 4);
    }
}

static void check_jolted(Interpreter *interpreter, Case given, StepKind kind, double operands[3])
{
    const double nearest = oracle_round(given.format, kind, operands, MPFR_RNDN);
    const double trace[] = {nearest, 0x1p-1074, 0x1p-1074};
    const double above = oracle_round(given.format, STEP_ADD, trace, MPFR_RNDU);
    const double below = oracle_round(given.format, STEP_SUBTRACT, trace, MPFR_RNDD);
    const bool stays = nearest == 0 || !isfinite(nearest);
    int ups = 0;
    for (int sample = 0; sample < 60; sample++) {
        interpreter->thread++;
        const double got = interpreter_run(interpreter, operands);
        require_case(stays ? oracle_same(got, nearest) : got == above || got == below, got,
                     nearest);
        ups += got == above;
    }
    require_case(stays || is_likely(ups, 60, 0.5), (double)ups, 30.0);
}

TEST(updown_moves_the_nearest_number_one_place)
{
    try_all(own_cases, G_N_ELEMENTS(own_cases), "+updown", 60, check_jolted);
}

typedef struct {
    double mean;
    double deviation;
    double furthest;
} Scatter;

/* About a centre, in units. */
static Scatter scatter_of(const char *mode, StepKind kind, StepType type, const double operands[3],
                          double centre, double unit)
{
    const int samples = 4000;
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    interpreter_add(&interpreter, kind, type, NULL, NULL);
    interpreter_rewrite(&interpreter, mode, (RewriteOptions){.quick = true});
    Scatter scatter = {0};
    for (int i = 0; i < samples; i++) {
        interpreter.control[CONTROL_SEED] = (uint32_t)i;
        const double distance = (interpreter_run(&interpreter, operands) - centre) / unit;
        scatter.mean += distance / samples;
        scatter.deviation += distance * distance / samples;
        scatter.furthest = fmax(scatter.furthest, fabs(distance));
    }
    scatter.deviation = sqrt(scatter.deviation);
    return scatter;
}

/* Each disturbance is uniform over a width that follows from the formula, so variances add. */
TEST(monte_carlo_arithmetic_has_the_variance_of_its_definition)
{
    const double third = 1 / 3.0;
    const struct {
        const char *mode;
        StepKind kind;
        double operands[3];
        double centre;
        double widths[4]; /* in units of 2^(1 - t) */
    } expectations[] = {
        {"rr:12", STEP_DIVIDE, {1, 3}, third, {0.25}},
        {"rr:12", STEP_ADD, {1.5, 3}, 4.5, {0}},
        {"rr:12", STEP_CALL, {1}, M_E, {2}},
        {"pb:12", STEP_ADD, {1.5, 3}, 4.5, {1, 2}},
        {"pb:12", STEP_SUBTRACT, {3, 3}, 0, {2, 2}},
        {"pb:12", STEP_DIVIDE, {1, 3}, third, {third, 2 * third * third}},
        {"pb:12", STEP_SQRT, {9}, 3, {8 / 6.0}},
        {"pb:12", STEP_CALL, {1.5}, exp(1.5), {exp(1.5)}},
        {"mca:12", STEP_MULTIPLY, {1.5, 3}, 4.5, {3, 3, 4}},
        {"mca:12", STEP_FMA, {1.5, 3, 1}, 5.5, {3, 3, 1, 4}},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(expectations); i++) {
        const __typeof__(expectations[0]) *row = &expectations[i / 2];
        const double *widths = row->widths;
        const double expected =
            hypot(hypot(widths[0], widths[1]), hypot(widths[2], widths[3])) / sqrt(12);
        const Scatter scatter = scatter_of(row->mode, row->kind, i % 2 ? STEP_F32 : STEP_F64,
                                           row->operands, row->centre, 0x1p-11);
        require(fabs(scatter.deviation - expected) <= 0.04 * expected &&
                    fabs(scatter.mean) <= 0.08 * expected &&
                    scatter.furthest <= 0.501 * (widths[0] + widths[1] + widths[2] + widths[3]),
                "row %zu: %g about %g, and not %g", i / 2, scatter.deviation, scatter.mean,
                expected);
    }
}

TEST(a_double_is_disturbed_below_its_last_place)
{
    const Scatter scatter =
        scatter_of("pb", STEP_SUBTRACT, STEP_F64, (double[]){1.5, 1.5, 0}, 0, 0x1p-52);
    require_near(scatter.deviation, sqrt(2 / 12.0), 0.02);
}

TEST(noise_leaves_zeros_and_infinities)
{
    static const double operands[][3] = {{-0.0, 5}, {HUGE_VAL, 2}, {1, HUGE_VAL}, {1, 0}, {0, 0}};
    g_auto(Interpreter) interpreter;
    prepare(&interpreter, own_cases[0], STEP_DIVIDE, "+mca");
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        const double got = interpreter_run(&interpreter, operands[i]);
        require(oracle_same(got, operands[i][0] / operands[i][1]), "%zu gave %g", i, got);
    }
}

TEST(narrowing_to_a_float_is_rounded_in_the_mode)
{
    const Scatter scatter =
        scatter_of("sr", STEP_CONVERT, STEP_F64, (double[]){1 + 0x1p-25, 0, 0}, 1, 0x1p-23);
    require_near(scatter.mean, 0.25, 0.03);
}

/* Rounding to nearest would never leave 1. Correlated draws would scatter too much or too little.
 */
TEST(one_threads_draws_are_independent)
{
    enum {
        TERMS = 256
    };
    for (int quick = 0; quick < 2; quick++) {
        g_auto(Interpreter) interpreter;
        interpreter_init(&interpreter);
        GraphNode *sum = NULL;
        for (int i = 0; i < TERMS; i++) {
            sum = interpreter_add(&interpreter, STEP_ADD, STEP_F32, sum, NULL);
        }
        interpreter_rewrite(&interpreter, "sr", (RewriteOptions){.quick = quick});
        double mean = 0;
        double variance = 0;
        for (; interpreter.thread < SAMPLES; interpreter.thread++) {
            const double ups =
                0x1p23 * (interpreter_run(&interpreter, (double[]){1, 0x1p-25, 0}) - 1);
            mean += ups / SAMPLES;
            variance += pow(ups - TERMS / 4.0, 2) / SAMPLES;
        }
        require_near(mean, TERMS / 4.0, 1.5);
        require_near(variance, TERMS * 3 / 16.0, 14);
    }
}

/* The interpreter's function is exp. */
TEST(in_a_whole_module_a_functions_result_moves_unless_it_looks_exact)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    interpreter.graph.is_whole = true;
    interpreter_add(&interpreter, STEP_CALL, STEP_F32, NULL, NULL);
    interpreter_rewrite(&interpreter, "sr", (RewriteOptions){.quick = true});
    int counts[3] = {0};
    for (uint32_t *epoch = &interpreter.control[CONTROL_EPOCH]; *epoch < SAMPLES; ++*epoch) {
        const double places =
            0x1p22 * (interpreter_run(&interpreter, (double[]){1, 0, 0}) - (double)(float)M_E);
        require(places == -1 || places == 0 || places == 1, "it moved %g places", places);
        counts[(int)places + 1]++;
        require_near(interpreter_run(&interpreter, (double[]){0, 0, 0}), 1, 0);
    }
    assert_true(is_likely(counts[0], SAMPLES, 0.25) && is_likely(counts[2], SAMPLES, 0.25));
    assert_int_equal(
        json_array_size(json_object_get(interpreter.rewritten.summary, "uninstrumented")), 0);
}

RUN_TESTS(cmocka_unit_test(in_a_whole_module_a_functions_result_moves_unless_it_looks_exact),
          cmocka_unit_test(operations_round_once_to_nearest),
          cmocka_unit_test(flushing_takes_operands_and_results),
          cmocka_unit_test(operands_are_rounded_to_the_format_first),
          cmocka_unit_test(stochastic_rounding_picks_a_neighbour_by_its_nearness),
          cmocka_unit_test(a_run_and_its_mirror_image_round_an_inexact_result_both_ways),
          cmocka_unit_test(updown_moves_the_nearest_number_one_place),
          cmocka_unit_test(monte_carlo_arithmetic_has_the_variance_of_its_definition),
          cmocka_unit_test(a_double_is_disturbed_below_its_last_place),
          cmocka_unit_test(noise_leaves_zeros_and_infinities),
          cmocka_unit_test(narrowing_to_a_float_is_rounded_in_the_mode),
          cmocka_unit_test(one_threads_draws_are_independent))
