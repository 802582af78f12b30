/* What a replay works out on the host: scores, views, the search and the bisection. */
#include <mpfr.h>

#include "core/random.h"
#include "formats/word.h"
#include "replay/bisection.h"
#include "replay/launch.h"
#include "replay/score.h"
#include "replay/search.h"
#include "replay/views.h"
#include "tests/support/check.h"
#include "tests/support/rounding.h"

static json_t *judge(const Format *type, size_t size, const void *before, const void *reference,
                     const void *runs, size_t count)
{
    g_autoptr(Score) score = NULL;
    require_ok(score = score_new(type, 0, size, before, reference, &error));
    for (size_t i = 0; i < count; i++) {
        score_add(score, (const char *)runs + i * size);
    }
    json_t *record = json_object();
    score_record(score, &(Tolerance){0}, record);
    const double error = score_norm_error(score);
    const double recorded = fmin(record_number(record, "rel_error"), HUGE_VAL);
    require(!type_is_float(type) || error == recorded || fabs(error / recorded - 1) < 1e-12,
            "the error is not the record's");
    return record;
}

static const json_t *entry_of(const json_t *record, const char *field, size_t index)
{
    return json_array_get(json_object_get(record, field), index);
}

TEST(elements_that_are_never_written_do_not_count)
{
    static float before[5000];
    static float reference[5000];
    static float values[5000];
    before[7] = reference[7] = values[7] = 1e30F;
    reference[2047] = values[2047] = 64;
    reference[2048] = 8;
    values[2048] = 8.5F;
    values[4999] = 0.25F;
    g_autoptr(json_t) record = judge(TYPE(F32), sizeof before, before, reference, values, 1);
    require_near(record_number(record, "elements"), 3, 0);
    require_near(record_number(record, "rel_error"), 0.5 / 64, 0);
    require_near(record_number(record, "bits"), 7, 0);
    for (size_t bits = 0; bits <= 24; bits++) {
        assert_int_equal(json_integer_value(entry_of(record, "histogram", bits)),
                         bits == 0 || bits == 4 || bits == 24);
    }
    require_near(record_number(entry_of(record, "worst", 0), "index"), 2048, 0);
    assert_string_equal(record_text(entry_of(record, "worst", 0), "value"), "8.5");
    require_near(record_number(entry_of(record, "worst", 1), "index"), 4999, 0);
    assert_null(entry_of(record, "worst", 2));
}

TEST(results_that_are_not_finite_have_an_outcome)
{
    static const struct {
        double reference;
        double value;
        const char *outcome;
    } cases[] = {{1, HUGE_VAL, "overflow"}, {1, (double)NAN, "nan"},
                 {HUGE_VAL, 1, "finite"},   {HUGE_VAL, -HUGE_VAL, "overflow"},
                 {HUGE_VAL, HUGE_VAL, ""},  {(double)NAN, -(double)NAN, ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) record =
            judge(TYPE(F64), 2 * sizeof(double), (double[]){0, 0},
                  (double[]){cases[i].reference, 2}, (double[]){cases[i].value, 2}, 1);
        assert_string_equal(record_text(record, "outcome"), cases[i].outcome);
        assert_int_equal(record_flag(record, "error_free"), !*cases[i].outcome);
        assert_int_equal(json_object_get(record, "bits") != NULL, !*cases[i].outcome);
    }
}

TEST(integers_and_unknown_bytes_are_compared)
{
    const int64_t zero = 0;
    const int64_t large = INT64_C(1) << 60;
    const int64_t next = large + 1;
    g_autoptr(json_t) whole = judge(TYPE(I64), sizeof zero, &zero, &large, &next, 1);
    require_near(record_number(whole, "bits"), 60, 0);
    assert_string_equal(record_text(entry_of(whole, "worst", 0), "value"), "1152921504606846977");
    const int64_t farther = large + 64;
    g_autoptr(json_t) apart = judge(TYPE(I64), sizeof zero, &zero, &large, &farther, 1);
    require_near(record_number(apart, "bits"), 54, 0);
    g_autoptr(json_t) bytes = judge(NULL, sizeof zero, &zero, &large, &next, 1);
    require_near(record_number(bytes, "differing"), 1, 0);
    assert_null(json_object_get(bytes, "rel_error"));
    g_autoptr(json_t) from_zero = judge(TYPE(I64), sizeof zero, &zero, &zero, &next, 1);
    require_near(record_number(from_zero, "rel_error"), 1, 0);
}

/* sigma^2 / mu^2 = n (n sum(x^2) - sum(x)^2) / ((n - 1) sum(x)^2), with the sums exact. */
static double exact_significance(const double *samples, unsigned long count)
{
    MPFR_DECL_INIT(sum, 400);
    MPFR_DECL_INIT(squares, 400);
    MPFR_DECL_INIT(term, 400);
    mpfr_set_zero(sum, 1);
    mpfr_set_zero(squares, 1);
    for (size_t i = 0; i < count; i++) {
        mpfr_set_d(term, samples[i], MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
        mpfr_fma(squares, term, term, squares, MPFR_RNDN);
    }
    mpfr_sqr(sum, sum, MPFR_RNDN);
    mpfr_mul_ui(squares, squares, count, MPFR_RNDN);
    mpfr_sub(squares, squares, sum, MPFR_RNDN);
    mpfr_div(squares, squares, sum, MPFR_RNDN);
    return -0.5 * log2(mpfr_get_d(squares, MPFR_RNDN) * (double)count / (double)(count - 1));
}

TEST(significant_bits_are_exact_at_any_scale)
{
    for (int exponent = -960; exponent <= 960; exponent += 240) {
        Random random = random_stream(3, (uint64_t)exponent);
        const double zero = 0;
        const double reference = ldexp(1.25, exponent);
        double samples[59];
        double farthest = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
            const long places = i < 9 ? 0 : random_between(&random, -40, 60);
            samples[i] = reference + ldexp((double)places, exponent - 52);
            farthest = fmax(farthest, fabs((double)places));
        }
        g_autoptr(json_t) record = judge(TYPE(F64), sizeof zero, &zero, &reference, samples, 59);
        const double exact = exact_significance(samples, 59);
        require_near(record_number(record, "significant_bits"), exact, 1e-9);
        require_near(record_number(record, "significant_bits_bound"), 52 + log2(1.25 / farthest),
                     1e-9);
        require_near(record_number(record, "confidence"), 0.951505, 1e-6);
        assert_int_equal(json_integer_value(entry_of(record, "histogram", (size_t)exact)), 1);
    }
}

static void add_memory(Capture *capture, uint64_t address, size_t size, const char *variable)
{
    GBytes *bytes = g_bytes_new_take(g_malloc0(size), size);
    const Allocation allocation = {g_strdup(variable), address, bytes, g_bytes_ref(bytes)};
    g_array_append_val(capture->allocations, allocation);
}

static void add_words(Capture *capture, const uint64_t *words, size_t count)
{
    const KernelArgument passed = {ARGUMENT_VALUE,
                                   .value = g_bytes_new(words, count * sizeof *words)};
    g_array_append_val(capture->arguments, passed);
}

static Origin *origin_of(Usage *usage, int argument, size_t offset, const char *variable)
{
    const guint index = usage_origin(usage, argument, offset, variable);
    return &g_array_index(usage->origins, Origin, index);
}

static void require_views(const GArray *views, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < views->len; i++) {
        const View *view = &g_array_index(views, View, i);
        g_string_append_printf(text, "%s %zu+%zu %s%s; ", view->name, view->offset, view->size,
                               type_name(view->type), view->stored ? " stored" : "");
    }
    assert_string_equal(text->str, expected);
}

TEST(a_pool_is_split_where_pointers_point)
{
    g_autoptr(Capture) capture = capture_new();
    g_auto(Usage) usage;
    usage_init(&usage);
    add_memory(capture, 0x10000, 1024, NULL);
    add_memory(capture, 0x20000, 8, "total");
    add_memory(capture, 0x30000, 16, NULL);
    add_words(capture, (uint64_t[]){0x10100}, 1);
    add_words(capture, (uint64_t[]){77, 0x10200, 0x10100}, 3);
    add_words(capture, (uint64_t[]){0x10400}, 1);
    g_array_append_vals(usage.parameters, &(UsedParameter){g_strdup("in"), 8}, 1);
    origin_of(&usage, 0, 0, NULL)->declared = TYPE(F32);
    origin_of(&usage, 1, 8, NULL)->stores[FORMAT_I32] = 1;
    origin_of(&usage, 1, 16, NULL)->stores[FORMAT_I32] = 5;
    origin_of(&usage, 1, 16, NULL)->stores[FORMAT_F32] = 1;
    origin_of(&usage, -1, 0, "total")->stores[FORMAT_F64] = 1;
    g_autoptr(GArray) views = views_find(capture, &usage);
    require_views(views, "in 256+0 f32; arg1+8 512+512 i32 stored; arg1+16 256+256 f32 stored; "
                         "memory0 0+256 i32; total 0+8 f64 stored; memory2 0+16 unknown; ");
    assert_true(views_set_type(views, "1", TYPE(U8)));
    assert_true(views_set_type(views, "in", TYPE(F16)));
    assert_true(views_set_type(views, "memory2", TYPE(F64)));
    assert_false(views_set_type(views, "2", TYPE(F64)));
    require_views(views, "in 256+0 f16; arg1+8 512+512 u8 stored; arg1+16 256+256 f16 stored; "
                         "memory0 0+256 i32; total 0+8 f64 stored; memory2 0+16 f64; ");
}

/* The type of two words that are stored as untyped bits, which the code may also show as floats. */
static char *type_from_values(uint32_t first, uint32_t second, bool seen_as_float)
{
    g_autoptr(Capture) capture = capture_new();
    g_auto(Usage) usage;
    usage_init(&usage);
    add_memory(capture, 0x10000, 8, "out");
    Allocation *allocation = &g_array_index(capture->allocations, Allocation, 0);
    g_bytes_unref(allocation->after);
    allocation->after = g_bytes_new((uint32_t[]){first, second}, 8);
    Origin *origin = origin_of(&usage, -1, 0, "out");
    origin->width = TYPE(I32);
    origin->untyped_stores = 1;
    origin->stores[FORMAT_F32] = seen_as_float;
    g_autoptr(GArray) views = views_find(capture, &usage);
    const View *view = &g_array_index(views, View, 0);
    return g_strconcat(type_name(view->type), view->also ? " in doubt" : "", NULL);
}

TEST(untyped_bits_are_integers_only_if_their_values_show_it)
{
    static const struct {
        uint32_t words[2];
        bool seen_as_float;
        const char *type;
    } cases[] = {{{7, UINT32_MAX}, false, "i32"},
                 {{7, 0}, true, "i32"},
                 {{0x3fc00000, 0}, false, "unknown"},
                 {{0x3fc00000, 0}, true, "f32"},
                 {{0x3fc00000, 7}, true, "f32 in doubt"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *type =
            type_from_values(cases[i].words[0], cases[i].words[1], cases[i].seen_as_float);
        assert_string_equal(type, cases[i].type);
    }
}

TEST(stores_are_rounded_as_mpfr_rounds)
{
    static const Binary formats[] = {{2, 1}, {5, 10}, {4, 7}, {8, 7}, {8, 23}, {11, 40}};
    Random random = random_stream(5, 0);
    for (size_t i = 0; i < 6000; i++) {
        const Binary format = formats[i % G_N_ELEMENTS(formats)];
        double operands[3] = {0};
        oracle_operands(&random,
                        (Binary){MIN(format.exponent_bits + 1, 11), format.fraction_bits + 2},
                        STEP_ADD, operands);
        const double expected =
            oracle_round(format, STEP_MULTIPLY, (double[]){operands[0], 1, 0}, MPFR_RNDN);
        const Format ieee = format_ieee(format.exponent_bits, format.fraction_bits);
        require(oracle_same(word_round(&ieee, operands[0]), expected), "%a is not %a", operands[0],
                expected);
    }
}

TEST(fields_lie_where_c_puts_them)
{
    g_autoptr(Capture) capture = capture_new();
    g_auto(Usage) usage;
    usage_init(&usage);
    add_memory(capture, 0x10000, 48, "bodies");
    g_autoptr(GArray) views = views_find(capture, &usage);
    const Fields fields = {{TYPE(U8), TYPE(F64), TYPE(F32)}, 3};
    assert_true(views_set_fields(views, "bodies", &fields));
    require_views(views, "bodies.0 0+48 u8; bodies.1 8+40 f64; bodies.2 16+32 f32; ");
    assert_int_equal(g_array_index(views, View, 2).stride, 24);
}

TEST(kernels_have_readable_names)
{
    static const char *const cases[][2] = {
        {"_Z5forceiPKf", "force"},
        {"_ZTSZ4mainE3usm", "usm"},
        {"_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E3buf", "buf"},
        {"_ZTS99999999999999999999999", "_ZTS99999999999999999999999"},
        {"two\nlines", "two lines"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = launch_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

typedef struct {
    uint64_t passing;
    uint64_t tried;
} Landscape;

static bool look_up(void *data, int bits, bool *passes, GError **error G_GNUC_UNUSED)
{
    Landscape *landscape = data;
    require(!(landscape->tried >> bits & 1), "%d is tried twice", bits);
    landscape->tried |= UINT64_C(1) << bits;
    *passes = landscape->passing >> bits & 1;
    return true;
}

static Fewest search_in(uint64_t passing)
{
    Landscape landscape = {.passing = passing};
    Fewest fewest;
    require_ok(search_fewest(1, SEARCH_MOST_BITS, look_up, &landscape, &fewest, &error));
    require(__builtin_popcountll(landscape.tried) <= 12, "too many are tried");
    return fewest;
}

TEST(the_search_finds_the_fewest_even_past_a_dip)
{
    for (int bits = 1; bits <= SEARCH_MOST_BITS; bits++) {
        const Fewest plain = search_in(UINT64_MAX << bits);
        assert_int_equal(plain.bits, bits);
        assert_false(plain.lucky);
        if (bits + 2 <= SEARCH_MOST_BITS) {
            const Fewest dipped = search_in(UINT64_MAX << bits ^ UINT64_C(2) << bits);
            assert_int_equal(dipped.bits, bits);
            assert_true(dipped.lucky);
        }
    }
    assert_int_equal(search_in(0).bits, 0);
}

typedef struct {
    guint count;
    const double *effects;
    double floor;
} Errors;

static bool add_up(void *data, const bool *chosen, Attempt *attempt, GError **error G_GNUC_UNUSED)
{
    const Errors *errors = data;
    *attempt = (Attempt){errors->floor, 1};
    for (guint i = 0; i < errors->count; i++) {
        attempt->error += chosen[i] ? errors->effects[i] : 0;
    }
    return true;
}

static Bisection bisect(Errors errors, int budget)
{
    Bisection bisection = {errors.count, 1, budget, add_up, .data = &errors};
    require_ok(bisection_run(&bisection, &error));
    require(bisection.attempts <= budget, "%d attempts are too many", bisection.attempts);
    return bisection;
}

static void require_culprit(const Bisection *bisection, guint rank, guint site, double alone)
{
    const Culprit *culprit = &g_array_index(bisection->culprits, Culprit, rank);
    assert_int_equal(culprit->site, site);
    require(culprit->alone == alone, "site %u has %g alone", site, culprit->alone);
}

TEST(an_early_site_does_not_pass_its_blame_to_later_ones)
{
    const double effects[] = {0.875, 0.25, 0.25, HUGE_VAL, 0.25, 5};
    g_auto(Bisection) bisection = bisect((Errors){6, effects, 0}, 100);
    assert_int_equal(bisection.culprits->len, 3);
    require_culprit(&bisection, 0, 3, HUGE_VAL);
    require_culprit(&bisection, 1, 5, 5);
    require_culprit(&bisection, 2, 0, 0.875);
    require_near(bisection.remaining, 0.75, 0);

    g_auto(Bisection) hopeless = bisect((Errors){6, effects, 2}, 100);
    assert_int_equal(hopeless.culprits->len, 0);
    assert_int_equal(hopeless.attempts, 1);
}

TEST(a_bisection_of_many_sites_keeps_to_its_budget)
{
    static double effects[5000];
    effects[17] = 2;
    effects[4321] = 3;
    g_auto(Bisection) few = bisect((Errors){5000, effects, 0}, 100);
    assert_int_equal(few.culprits->len, 2);
    assert_int_equal(few.undecided, 0);
    require_culprit(&few, 0, 4321, 3);
    require_culprit(&few, 1, 17, 2);

    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++) {
        effects[i] = 2;
    }
    g_auto(Bisection) all = bisect((Errors){5000, effects, 0}, 100);
    assert_true(all.culprits->len > 0);
    assert_int_equal(all.culprits->len + all.undecided, 5000);
}

RUN_TESTS(cmocka_unit_test(elements_that_are_never_written_do_not_count),
          cmocka_unit_test(results_that_are_not_finite_have_an_outcome),
          cmocka_unit_test(integers_and_unknown_bytes_are_compared),
          cmocka_unit_test(significant_bits_are_exact_at_any_scale),
          cmocka_unit_test(a_pool_is_split_where_pointers_point),
          cmocka_unit_test(untyped_bits_are_integers_only_if_their_values_show_it),
          cmocka_unit_test(stores_are_rounded_as_mpfr_rounds),
          cmocka_unit_test(fields_lie_where_c_puts_them),
          cmocka_unit_test(kernels_have_readable_names),
          cmocka_unit_test(the_search_finds_the_fewest_even_past_a_dip),
          cmocka_unit_test(an_early_site_does_not_pass_its_blame_to_later_ones),
          cmocka_unit_test(a_bisection_of_many_sites_keeps_to_its_budget))
