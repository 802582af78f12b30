/* The math suite's errors, against brute force and against errors that were planted. */
#include "core/command.h"
#include "core/random.h"
#include "micro/math/documented.h"
#include "micro/math/truth.h"
#include "report/math/reading.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"
#include "tests/support/rig.h"

#define PLANTED "--with", "tests/micro/planted.cu", "--variants", "default", "--quick"
#define DOCUMENTED PUBLIC_DATA "/cuda_documented_ulp.csv"

/* The results by "FORMAT VARIANT". */
static json_t *measure(const char *const *words)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    command_add(builder, WORDS("math", "--json"));
    command_add(builder, words);
    if (g_getenv("FPMAP_TEST_DEVICE")) {
        command_add(builder, WORDS("--device", g_getenv("FPMAP_TEST_DEVICE")));
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(Outcome) outcome = invoke((Invocation){.arguments = (const char **)arguments}, 0);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(outcome.output), "\n", -1);
    json_t *results = json_object();
    for (char **line = lines + 1; *line; line++) {
        json_t *record = json_loads(*line, 0, NULL);
        require(record, "not JSON: %s", *line);
        g_autofree char *key =
            g_strconcat(record_text(record, "format"), " ", record_text(record, "variant"), NULL);
        json_object_set_new(results, key, record);
    }
    return results;
}

static double worst_of(const json_t *record)
{
    g_autofree char *input = record_join(record, "worst_input");
    return g_ascii_strtod(input, NULL);
}

TEST(an_exhaustive_scan_equals_brute_force)
{
    enum {
        COUNT = 1 << 16
    };
    g_autoptr(json_t) results =
        measure(WORDS("sqrt", "--formats", "f32", "--range", "1:0x1.01fffep0", PLANTED));
    MPFR_DECL_INIT(truth, 100);
    double largest = 0;
    double steps = 0;
    int misrounded = 0;
    for (int i = 0; i < COUNT; i++) {
        const float x = 1 + (float)i * 0x1p-23F;
        const float result = fmaf(x, 0.5F, 0.5F);
        mpfr_set_flt(truth, x, MPFR_RNDN);
        mpfr_sqrt(truth, truth, MPFR_RNDN);
        misrounded += result != mpfr_get_flt(truth, MPFR_RNDN);
        steps = fmax(steps, (double)(result - mpfr_get_flt(truth, MPFR_RNDN)) * 0x1p23);
        mpfr_d_sub(truth, (double)result, truth, MPFR_RNDN);
        largest = fmax(largest, fabs(mpfr_get_d(truth, MPFR_RNDN)) * 0x1p23);
    }
    const json_t *tangent = json_object_get(results, "f32 sqrt_tangent");
    require_near(record_number(tangent, "max_ulp"), largest + 5e-7, 6e-7);
    require_near(record_number(tangent, "max_steps"), steps, 0);
    require_near(record_number(tangent, "misrounded"), misrounded, 0);
    require_near(record_number(tangent, "correctly_rounded"), 1 - (double)misrounded / COUNT, 1e-8);
    require_near(record_number(tangent, "inputs"), COUNT, 0);
    assert_true(record_flag(tangent, "exhaustive") && !record_flag(tangent, "lower_bound"));

    const json_t *needle = json_object_get(results, "f32 sqrt_needle");
    require_near(worst_of(needle), 0x1.00a2c6p0, 0);
    require_near(record_number(needle, "max_steps"), 3, 0);
    require_near(record_number(needle, "misrounded"), 1, 0);
    assert_true(record_number(needle, "gops") > 0);
}

static double faults_of(const json_t *record, const char *kind)
{
    return record_number(json_object_get(json_object_get(record, "faults"), kind), "count");
}

TEST(each_kind_of_fault_is_counted_apart)
{
    g_autoptr(json_t) tiny =
        measure(WORDS("fabs", "--formats", "f32", "--range", "-1e-42:1e-42", PLANTED));
    g_autoptr(json_t) normal =
        measure(WORDS("fabs", "--formats", "f32", "--range", "0x1p-126:0x1.01p-126", PLANTED));
    require_near(faults_of(json_object_get(tiny, "f32 fabs_faulty"), "flushed"), 100, 0);
    require_near(faults_of(json_object_get(tiny, "f32 fabs_faulty"), "zero_sign"), 1, 0);
    require_near(faults_of(json_object_get(normal, "f32 fabs_faulty"), "nan"), 7, 0);
    require_near(faults_of(json_object_get(normal, "f32 fabs_faulty"), "infinity"), 5, 0);
    require_near(record_number(json_object_get(tiny, "f32 fabs_faulty"), "max_ulp"), 0, 0);
    assert_int_equal(
        json_object_size(json_object_get(json_object_get(tiny, "f32 default"), "faults")), 0);
}

TEST(the_search_closes_in_and_is_labelled_a_lower_bound)
{
    g_autoptr(json_t) results = measure(WORDS("sqrt", "--formats", "f64", "--with",
                                              "tests/micro/planted.cu", "--variants", "default"));
    const json_t *hill = json_object_get(results, "f64 sqrt_hill");
    const json_t *right = json_object_get(results, "f64 default");
    require_near(record_number(hill, "max_ulp"), 995, 6);
    require_near(worst_of(hill), 37.3, 4e-5);
    assert_true(record_flag(hill, "lower_bound") && !record_flag(hill, "exhaustive"));
    require_near(record_number(right, "max_ulp"), 0.4995, 0.00050001);
    require_near(record_number(right, "correctly_rounded"), 1, 0);
}

TEST(every_16_bit_input_is_tried)
{
    g_autoptr(json_t) results =
        measure(WORDS("exp", "--formats", "f16,bf16", "--variants", "wider", "--quick"));
    const json_t *half = json_object_get(results, "f16 wider");
    require_near(record_number(half, "inputs"), 65536, 0);
    require_near(record_number(json_object_get(results, "bf16 wider"), "inputs"), 65536, 0);
    require_near(record_number(half, "max_ulp"), 0.5, 0.001);
    assert_false(record_flag(half, "lower_bound"));
}

static void require_fit_holds(Oracle *oracle, const Patch *patch, const Fit *fit, Random *random)
{
    const uint32_t index = (uint32_t)random_between(random, 0, patch->count - 1);
    const double *c = fit->coefficients;
    const double height = ((c[3] * index + c[2]) * index + c[1]) * index + c[0];
    MPFR_DECL_INIT(truth, 200);
    mpfr_sub_d(truth, oracle_truth(oracle, patch_point(patch, index, true)), fit->base, MPFR_RNDN);
    mpfr_div_d(truth, truth, fit->unit, MPFR_RNDN);
    require(fabs(mpfr_get_d(truth, MPFR_RNDN) - height) < 0x1p-13, "%s near %a: %g, not %g",
            oracle->row->function->name, f64_from_bits(patch->first.x), height,
            mpfr_get_d(truth, MPFR_RNDN));
}

TEST(a_fitted_cubic_is_as_close_as_it_claims)
{
    Random random = random_stream(3, 0);
    for (const Function *function = functions; !(function->flags & FUNCTION_JUMPS); function++) {
        const MathRow row = {function, .format = format_named("f64")};
        g_auto(Oracle) oracle;
        oracle_init(&oracle, &row);
        int fitted = 0;
        for (int i = 0; i < 40; i++) {
            const Range usual = function->usual[0];
            const double part = (double)random_between(&random, 1, 999999) * 1e-6;
            const double x = (usual.low + part * (usual.high - usual.low)) * (i % 2 ? 1 : 70);
            Patch patch = {{f64_to_bits(x), f64_to_bits(1.7)}, 1023, 1 << 20, 1 << 20};
            Fit fit;
            if (oracle_fit(&oracle, &patch, &fit) && isfinite(fit.base)) {
                require_fit_holds(&oracle, &patch, &fit, &random);
                fitted++;
            }
        }
        require(fitted >= 20, "only %d patches of %s were fitted", fitted, function->name);
    }
}

static void require_bound(const char *line)
{
    g_auto(GStrv) cells = g_strsplit(line, ",", -1);
    const bool intrinsic = g_str_has_prefix(cells[1], "__");
    g_autofree char *name =
        g_strndup(cells[1] + (intrinsic ? 2 : 0), strlen(cells[1]) - 3 * (size_t)intrinsic);
    const Function *function = function_find(strcmp(name, "fdivide") == 0 ? "div" : name);
    if (!function) {
        require(strcmp(name, "fma") == 0 || strcmp(name, "sincos") == 0, "%s is missing", name);
        return;
    }
    const Format format = format_named(cells[0]);
    const Bound bound = documented_bound(function, &format,
                                         intrinsic                    ? "intrinsic"
                                         : strstr(cells[3], "=false") ? "fast-math"
                                                                      : "default");
    const Limit limit = g_str_has_prefix(cells[3], "outside") ? bound.outside : bound.inside;
    const char *power = strchr(cells[2], '^');
    const char *slope = strstr(cells[2], "floor(abs(");
    const LimitKind kind = !power             ? LIMIT_STEPS
                           : *cells[2] == 'a' ? LIMIT_ABSOLUTE
                                              : LIMIT_RELATIVE;
    const double size =
        power ? exp2(g_ascii_strtod(power + 1, NULL)) : g_ascii_strtod(cells[2], NULL);
    require(limit.kind == kind && fabs(limit.size - size) <= 1e-7 * size &&
                limit.slope == (slope ? g_ascii_strtod(slope + strlen("floor(abs("), NULL) : 0),
            "the table differs from: %s", line);
}

TEST(the_documented_bounds_are_those_that_were_published)
{
    need_public_data();
    g_autofree char *text = scratch_read(".", DOCUMENTED);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    assert_true(g_strv_length(lines) > 100);
    for (char **line = lines + 1; *line; line++) {
        require_bound(*line);
    }
}

TEST(each_kind_of_documented_bound_is_in_the_table)
{
    for (const char *const *line =
             WORDS("f32,exp,2,", "f64,atanh,2,", "f32,__expf,2+floor(abs(1.173*x)),",
                   "f32,__sinf,abs 2^-21.41,", "f32,__tanhf,rel 2^-11,");
         *line; line++) {
        require_bound(*line);
    }
}

static double excess(const char *name, const char *variant, Sample sample)
{
    const Format format = format_named("f32");
    const Bound bound = documented_bound(function_find(name), &format, variant);
    return sample_excess(&sample, &bound);
}

TEST(a_bound_counts_steps_and_holds_only_where_it_is_promised)
{
    assert_true(excess("exp2", "default", (Sample){.ulps = 2.39, .steps = 2}) <= 0);
    assert_true(excess("exp2", "default", (Sample){.ulps = 2.51, .steps = 3}) > 0);
    assert_true(excess("exp", "intrinsic", (Sample){.x = -10, .steps = 13}) <= 0);
    assert_true(excess("exp", "intrinsic", (Sample){.x = -10, .steps = 14}) > 0);
    assert_true(excess("j0", "default", (Sample){.x = 8, .steps = 1e9}) <= 0);
    assert_true(excess("j0", "default", (Sample){.x = -7.9, .steps = 10}) > 0);
    assert_true(excess("lgamma", "default", (Sample){.x = -3, .steps = 1e6}) <= 0);
    assert_true(excess("cos", "intrinsic", (Sample){.x = 3, .unit = 0x1p-24, .ulps = 8}) > 0);
    assert_true(excess("cos", "intrinsic", (Sample){.x = 4, .unit = 0x1p-24, .ulps = 8}) <= 0);
}

TEST(one_input_stands_beside_its_exact_value)
{
    g_autoptr(json_t) cosine =
        measure(WORDS("cos", "--at", "10000", "--formats", "f32", "--quick"));
    g_autoptr(json_t) logarithm =
        measure(WORDS("log2", "--at", "8", "--formats", "f64", "--quick"));
    g_autoptr(json_t) power = measure(WORDS("pow", "--at", "2,16", "--formats", "f32", "--quick"));
    const json_t *wider = json_object_get(cosine, "f32 wider");
    require_contains(record_text(wider, "exact"), "-0.95215536825901485");
    assert_string_equal(record_text(wider, "value"), "-0.952155352");
    require_near(record_number(wider, "max_ulp"), 0.2789, 1e-4);
    assert_string_equal(record_text(json_object_get(logarithm, "f64 default"), "exact"), "3");
    assert_string_equal(record_text(json_object_get(power, "f32 default"), "exact"), "65536");
    assert_string_equal(record_text(json_object_get(power, "f32 wider"), "value"), "65536");
}

TEST(the_safe_range_ends_where_the_error_passes_the_limit)
{
    g_autoptr(json_t) row = json_loads(
        "{\"format\":\"f32\",\"name\":\"cos\",\"max_ulp\":900,"
        "\"exhaustive\":true,\"binades\":[[-149,-126,0,0,1],"
        "[-126,-1,3,1,0],[-1,2,90,4,0],[2,128,900,900,0]],\"faults\":{\"flushed\":{\"count\":1}}}",
        0, NULL);
    g_autofree char *relative = reading_safe_range(row, 4, false);
    g_autofree char *absolute = reading_safe_range(row, 4, true);
    assert_string_equal(relative, "2^-126 <= |x| < 0.5");
    assert_string_equal(absolute, "2^-126 <= |x| < 4");
    require_near(reading_error_within(row, (Range[]){{-0.4, -0.1}, {0, 0}}), 3, 0);
    require_near(reading_error_within(row, (Range[]){{0.1, 0.5}, {0, 0}}), 90, 0);
    assert_true(isinf(reading_error_within(row, (Range[]){{-0.1, 0.1}, {0, 0}})));
    json_object_del(row, "exhaustive");
    assert_true(isinf(reading_error_within(row, (Range[]){{-0.4, -0.1}, {0, 0}})));
}

TEST(an_input_that_the_format_rounds_has_two_exact_values)
{
    g_autoptr(json_t) results = measure(
        WORDS("fabs", "--at", "-0.1", "--formats", "f32", "--variants", "default", "--quick"));
    const json_t *record = json_object_get(results, "f32 default");
    assert_string_equal(record_text(record, "exact"), "0.1");
    assert_string_equal(record_text(record, "exact_at_input"), "0.10000000149");
    require_near(record_number(record, "max_ulp"), 0, 0);
}

TEST(a_remainder_of_typed_decimals_is_exact)
{
    static const char *const cases[][3] = {
        {"fmod", "1,0.1", "0"}, {"fmod", "0.75,0.2", "0.15"}, {"remainder", "0.7,0.2", "-0.1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) results = measure(WORDS(cases[i][0], "--at", cases[i][1], "--formats",
                                                  "f64", "--variants", "default", "--quick"));
        assert_string_equal(record_text(json_object_get(results, "f64 default"), "exact"),
                            cases[i][2]);
    }
}

/* The largest error that a quick search finds in a user's function of doubles. */
static double search_own(const char *function, const char *range, const char *code)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "own.cu", NULL);
    g_autofree char *variant = g_strconcat("my_", function, NULL);
    g_autofree char *key = g_strconcat("f64 ", variant, NULL);
    scratch_write(folder, "own.cu", code);
    g_autoptr(json_t) results = measure(WORDS(function, "--formats", "f64", "--range", range,
                                              "--with", path, "--variants", variant, "--quick"));
    return record_number(json_object_get(results, key), "max_ulp");
}

TEST(faults_that_chance_would_never_draw_are_found)
{
    require_near(search_own("cosh", "0:1e9",
                            "__device__ double my_cosh(double x) { double y = cosh(x);\n"
                            "return y > 1.7976e308 && y < 1.79769e308 ? y * (1 - 0x1p-40) : y; }"),
                 8192, 4);
    /* Off by 2^-70, which matters only next to a zero. */
    assert_true(search_own("sin", "900:1e4",
                           "__device__ double my_sin(double x) { return sin(x) + 0x1p-70; }") >
                1e7);
    assert_true(
        search_own(
            "fmod", "1.1:100.3,0.13:0.97",
            "__device__ double my_fmod(double x, double y) { return fma(-trunc(x / y), y, x); }") >
        1e15);
}

TEST(bad_input_is_refused_with_its_cause)
{
    const struct {
        const char *const *words;
        const char *cause;
    } cases[] = {
        {WORDS("math"), "needs a function"},
        {WORDS("math", "sine"), "unknown function 'sine'; the choices are exp,"},
        {WORDS("math", "exp", "--range", "5:1"), "5:1 is empty"},
        {WORDS("math", "exp", "--range", "inf:inf"), "is empty"},
        {WORDS("math", "exp", "--range", "1e-60:2e-60", "--formats", "f32"), "is empty"},
        {WORDS("math", "exp", "--range", "1e5:1e6", "--formats", "f16"), "is empty"},
        {WORDS("math", "exp", "--range", "1..2"), "LO:HI"},
        {WORDS("math", "exp", "--range", "nan:1"), "LO:HI"},
        {WORDS("math", "exp", "--range", "0:1e999"), "LO:HI"},
        {WORDS("math", "exp", "--range", "0:1,2:3"), "one argument"},
        {WORDS("math", "exp", "--at", "1,5"), "exp takes --at X"},
        {WORDS("math", "pow", "--at", "2"), "pow takes --at X,Y"},
        {WORDS("math", "sin", "--at", "1e99999999"), "a double's range"},
        {WORDS("math", "exp", "--formats", "dd"), "and not dd"},
        {WORDS("math", "exp", "--max-ulp", "0"), "--max-ulp is a number"},
        {WORDS("math", "exp", "--emit", "x.h"), "needs --max-ulp"},
        {WORDS("math", "exp", "--max-ulp", "1", "--emit", "no/such/x.h"), "cannot write"},
        {WORDS("math", "exp", "--max-ulp", "1", "--emit", "tests"), "a plain file"},
        {WORDS("math", "exp", "--with", "no-such.cu"), "cannot open"},
        {WORDS("math", "log", "--with", "tests/micro/planted.cu"), "float my_log(float x)"},
        {WORDS("math", "exp", "--device", "all"), "one device"},
        {WORDS("app", "md", "--device", "all"), "one device"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = invoke((Invocation){.arguments = cases[i].words}, FAULT_INPUT);
        require_contains(outcome.errors, cases[i].cause);
    }
}

RUN_TESTS(cmocka_unit_test(an_exhaustive_scan_equals_brute_force),
          cmocka_unit_test(each_kind_of_fault_is_counted_apart),
          cmocka_unit_test(the_search_closes_in_and_is_labelled_a_lower_bound),
          cmocka_unit_test(every_16_bit_input_is_tried),
          cmocka_unit_test(a_fitted_cubic_is_as_close_as_it_claims),
          cmocka_unit_test(the_documented_bounds_are_those_that_were_published),
          cmocka_unit_test(each_kind_of_documented_bound_is_in_the_table),
          cmocka_unit_test(a_bound_counts_steps_and_holds_only_where_it_is_promised),
          cmocka_unit_test(one_input_stands_beside_its_exact_value),
          cmocka_unit_test(the_safe_range_ends_where_the_error_passes_the_limit),
          cmocka_unit_test(an_input_that_the_format_rounds_has_two_exact_values),
          cmocka_unit_test(a_remainder_of_typed_decimals_is_exact),
          cmocka_unit_test(faults_that_chance_would_never_draw_are_found),
          cmocka_unit_test(bad_input_is_refused_with_its_cause))
