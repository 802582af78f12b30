/*
 * The opt-in math library as device code, against MPFR: every function of each kind of format, on
 * special values and seeded hard arguments. $FPMAP_TEST_OPERANDS sets how many of those, and also
 * prints the worst errors. $FPMAP_TEST_FILTER chooses a format.
 */
#include "device/build.h"
#include "formats/function.h"
#include "tests/support/check.h"
#include "tests/support/hard.h"
#include "tests/support/rig.h"

typedef enum {
    RELATIVE,
    EXACT,    /* whenever the format holds the true value */
    ABSOLUTE, /* where the true value is below 1 */
} Measure;

typedef struct {
    const char *name;
    const char *arguments;
    Measure measure;
    double pair; /* the bound, in u^2 */
    long usual;  /* most arguments are below 2^usual; 0 means where exp overflows */
} Entry;

static const Entry entries[] = {
    {"exp2", "x", RELATIVE, 8, 0},      {"exp10", "x", RELATIVE, 8, 0},
    {"expm1", "x", RELATIVE, 8, 0},     {"log2", "x", RELATIVE, 16, 8},
    {"log10", "x", RELATIVE, 16, 8},    {"log1p", "x", RELATIVE, 16, 3},
    {"cbrt", "x", RELATIVE, 8, 8},      {"hypot", "x, y", RELATIVE, 8, 8},
    {"asin", "x", RELATIVE, 16, 1},     {"acos", "x", RELATIVE, 16, 1},
    {"atan2", "x, y", RELATIVE, 16, 8}, {"sinh", "x", RELATIVE, 16, 0},
    {"cosh", "x", RELATIVE, 16, 0},     {"tanh", "x", RELATIVE, 16, 7},
    {"asinh", "x", RELATIVE, 16, 8},    {"acosh", "x", RELATIVE, 16, 8},
    {"atanh", "x", RELATIVE, 16, 1},    {"sinpi", "x", RELATIVE, 16, 8},
    {"cospi", "x", RELATIVE, 16, 8},    {"erf", "x", RELATIVE, 16, 4},
    {"erfc", "x", RELATIVE, 32, 6},     {"tgamma", "x", RELATIVE, 128, 9},
    {"lgamma", "x", ABSOLUTE, 128, 9},  {"ceil", "x", EXACT, 0, 8},
    {"trunc", "x", EXACT, 0, 8},        {"round", "x", EXACT, 0, 8},
    {"rint", "x", EXACT, 0, 8},         {"copysign", "x, y", EXACT, 0, 8},
    {"fdim", "x, y", RELATIVE, 2, 8},   {"fmod", "x, y", EXACT, 1, 8},
    {"remainder", "x, y", EXACT, 1, 8}, {"ldexp", "x, n", EXACT, 1, 8},
    {"classes", "x", EXACT, 0, 8},
};

typedef struct {
    const char *name;
    int draws;
    bool edges; /* whether it gets the list of special values, which is slow when wide */
    Format format;
    Program *program;
} Subject;

static Subject subjects[] = {
    {.name = "f16", .draws = 200, .edges = true},   {.name = "bf16", .draws = 200, .edges = true},
    {.name = "f32", .draws = 200, .edges = true},   {.name = "f64", .draws = 200, .edges = true},
    {.name = "ff", .draws = 500, .edges = true},    {.name = "dd", .draws = 500, .edges = true},
    {.name = "mp64", .draws = 150, .edges = true},  {.name = "mp256", .draws = 60, .edges = true},
    {.name = "mp1056", .draws = 6, .edges = false},
};

enum {
    PAIR_SPAN = 2200,          /* bits that hold any pair */
    MP_QUOTIENT_BITS = 1 << 16 /* past which an mpN's remainder is NaN */
};

typedef struct {
    mpfr_t x;
    mpfr_t y;
    int n;
} Call;

static Program *library_program(const char *const *names)
{
    Program *program = program_new("tests/formats/libm.cu", (CompileModes){0});
    GString *source = program->source;
    g_autofree char *text = scratch_read("tests/formats", "libm.cu");
    g_string_append_printf(source, "%s#define CASES(format)", text);
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(entries); i++) {
        g_string_append_printf(source, " CASE(%zu, format##_%s(%s))", i, entries[i].name,
                               entries[i].arguments);
    }
    g_string_append_printf(source, " CASE(%zu, CLASSES(format, x))\n", G_N_ELEMENTS(entries) - 1);
    for (; *names; names++) {
        const Format format = format_named(*names);
        g_autofree char *kernel = g_strconcat("apply_", *names, NULL);
        format_include_libm(source, &format);
        g_string_append_printf(source, "KERNEL(%s, %s)\n", kernel, *names);
        program_export(program, kernel);
        program->exact_transforms |= format.encoding == ENCODING_PAIR;
    }
    return program;
}

static bool is(const Entry *entry, const char *name)
{
    return strcmp(entry->name, name) == 0;
}

static mpfr_prec_t exact_precision(const Format *format)
{
    return format->encoding == ENCODING_PAIR ? PAIR_SPAN : format->bits + 64;
}

static void call_clear(void *data)
{
    Call *call = data;
    mpfr_clears(call->x, call->y, NULL);
}

static GArray *calls_new(void)
{
    GArray *list = g_array_new(FALSE, TRUE, sizeof(Call));
    g_array_set_clear_func(list, call_clear);
    return list;
}

static Call *calls_add(GArray *list, const Format *format, double x, double y)
{
    g_array_set_size(list, list->len + 1);
    Call *call = &g_array_index(list, Call, list->len - 1);
    mpfr_inits2(exact_precision(format), call->x, call->y, NULL);
    mpfr_set_d(call->x, x, MPFR_RNDN);
    mpfr_set_d(call->y, y, MPFR_RNDN);
    return call;
}

/* The special values and the ends of the range: in both signs, and for two operands, all pairs. */
static void add_edges(GArray *list, const Format *format, const Entry *entry)
{
    const struct {
        double value;
        long power;
    } edges[] = {
        {0, 0},
        {HUGE_VAL, 0},
        {(double)NAN, 0},
        {1, 0},
        {2, 0},
        {3, 0},
        {0.5, 0},
        {1.5, 0},
        {2.5, 0},
        {1, format_least_exponent(format)},
        {1.25, format_least_full_exponent(format, false) + 4},
        {1.75, format->exponent},
    };
    static const int powers[] = {0, 1, -1, G_MAXINT, G_MININT};
    const size_t count = 2 * G_N_ELEMENTS(edges);
    const size_t seconds = strchr(entry->arguments, 'y') ? count : (is(entry, "ldexp") ? 5 : 1);
    for (size_t i = 0; i < count * seconds; i++) {
        const size_t x = i % count;
        const size_t y = i / count;
        Call *added = calls_add(list, format, edges[x / 2].value * (x % 2 ? -1 : 1),
                                edges[y / 2].value * (y % 2 ? -1 : 1));
        mpfr_mul_2si(added->x, added->x, edges[x / 2].power, MPFR_RNDN);
        mpfr_mul_2si(added->y, added->y, edges[y / 2].power, MPFR_RNDN);
        added->n = powers[y % G_N_ELEMENTS(powers)];
    }
}

/* On a multiple of 1/2 of up to 2^usual, or at least 2^nearest from it. */
static void draw_beside_half(mpfr_ptr x, const Format *format, Random *random, long nearest,
                             long usual)
{
    const long halves = 2L << random_between(random, 0, MIN(usual, 10));
    hard_number(x, format, random, nearest, -2);
    mpfr_mul_si(x, x, random_between(random, 0, 3) > 0, MPFR_RNDN);
    mpfr_add_d(x, x, (double)random_between(random, -halves, halves) / 2, MPFR_RNDN);
}

static void draw_argument(mpfr_ptr x, const Format *format, const Entry *entry, Random *random)
{
    const long usual = entry->usual ? entry->usual : (long)g_bit_storage((gulong)format->exponent);
    const long least = format_least_exponent(format);
    const long wide = MIN(format->bits + 8, format->exponent);
    switch (random_between(random, 0, 8)) {
    case 0:
        hard_number(x, format, random, least, format->exponent);
        break;
    case 1:
        hard_number(x, format, random, MAX(-wide, least), wide);
        break;
    case 2:
        draw_beside_half(x, format, random, MAX(-wide, least), usual);
        break;
    case 3: /* a pair comes much nearer than its precision */
        draw_beside_half(x, format, random, format->encoding == ENCODING_PAIR ? least : -12, usual);
        break;
    case 4: /* where exp overflows, and sinh and cosh do not yet */
        hard_number(x, format, random, -4, -1);
        const double edge =
            (double)(format->exponent + 1) * G_LN2 / (is(entry, "exp10") ? G_LN10 : 1);
        mpfr_add_d(x, x, entry->usual ? 1 : edge, MPFR_RNDN);
        mpfr_mul_si(x, x, random_between(random, 0, 1) ? 1 : -1, MPFR_RNDN);
        break;
    default:
        hard_number(x, format, random, -3, usual - 1);
    }
    encoding_round(format, x);
}

static void add_draws(GArray *list, const Format *format, const Entry *entry, int count)
{
    Random random = random_stream(g_str_hash(entry->name), (uint64_t)format->bits);
    const long least = format_least_exponent(format);
    for (int i = 0; i < count; i++) {
        Call *added = calls_add(list, format, 0, 0);
        draw_argument(added->x, format, entry, &random);
        draw_argument(added->y, format, entry, &random);
        added->n = (int)(i % 2 ? random_between(&random, least, -least)
                               : random_between(&random, -40, 40));
        if (strchr(entry->arguments, 'y') && i % 3 == 0) {
            /* Anywhere in the range, with x near a multiple of half of y. */
            hard_number(added->y, format, &random, least, format->exponent);
            mpfr_mul_d(added->x, added->y, (double)random_between(&random, -9, 9) / 2, MPFR_RNDN);
            encoding_round(format, added->x);
            if (mpfr_regular_p(added->x)) {
                hard_disturb(added->x, format, &random);
            }
        }
    }
}

/* Leaves the operands as the format holds them. */
static unsigned char *evaluate(const Subject *subject, const Entry *entry, GArray *list)
{
    const Format *format = &subject->format;
    const size_t size = list->len * format->size;
    g_autofree unsigned char *inputs = g_malloc0(2 * size + list->len * sizeof(int));
    for (size_t i = 0; i < list->len; i++) {
        Call *call = &g_array_index(list, Call, i);
        encoding_store(format, inputs + i * format->size, call->x);
        encoding_load(format, call->x, inputs + i * format->size);
        encoding_store(format, inputs + size + i * format->size, call->y);
        encoding_load(format, call->y, inputs + size + i * format->size);
        memcpy(inputs + 2 * size + i * sizeof(int), &call->n, sizeof(int));
    }
    g_autofree char *kernel = g_strconcat("apply_", subject->name, NULL);
    const Mapping mapping = {subject->program,
                             kernel,
                             inputs,
                             2 * size + list->len * sizeof(int),
                             size,
                             (int)list->len,
                             (int)(entry - entries)};
    unsigned char *results = NULL;
    rig_kernel(subject->program, kernel);
    require_ok(results = device_map(&rig_get()->device, mapping, &error));
    return results;
}

static void find_truth(mpfr_ptr truth, const Format *format, const Entry *entry, const Call *call)
{
    mpfr_srcptr x = call->x;
    mpfr_srcptr y = call->y;
    if (is(entry, "classes")) {
        mpfr_set_si(truth, mpfr_nan_p(x) ? 4 : 2 * !mpfr_inf_p(x) + !!mpfr_signbit(x), MPFR_RNDN);
    } else if (is(entry, "ldexp")) {
        mpfr_mul_2si(truth, x, call->n, MPFR_RNDN);
    } else if ((is(entry, "fmod") || is(entry, "remainder")) && mpfr_regular_p(x) &&
               mpfr_regular_p(y) && mpfr_get_exp(x) - mpfr_get_exp(y) > MP_QUOTIENT_BITS) {
        mpfr_set_nan(truth);
    } else if ((is(entry, "fmod") || is(entry, "remainder")) && mpfr_regular_p(x) &&
               mpfr_regular_p(y) && mpfr_get_exp(y) - mpfr_get_exp(x) > MP_QUOTIENT_BITS) {
        mpfr_set(truth, x, MPFR_RNDN); /* MPFR would write out y as an integer */
    } else {
        function_exact(function_find(entry->name), format, truth, x, y);
    }
}

/* In ulps, or for a pair in u^2, of which its last few subnormal places count as one. */
static double error_of(mpfr_srcptr value, mpfr_srcptr truth, const Format *format, Measure measure)
{
    const bool pair = format->encoding == ENCODING_PAIR;
    MPFR_DECL_INIT(rounded, FORMAT_MP_MAX_BITS + 64);
    MPFR_DECL_INIT(gap, 53);
    MPFR_DECL_INIT(unit, 53);
    mpfr_set(rounded, truth, MPFR_RNDN);
    encoding_round(format, rounded);
    if (mpfr_nan_p(value) || mpfr_nan_p(truth)) {
        return mpfr_nan_p(value) && mpfr_nan_p(truth) ? 0 : HUGE_VAL;
    }
    if (mpfr_equal_p(value, rounded) && (measure == EXACT || !mpfr_regular_p(value) ||
                                         mpfr_get_exp(truth) <= format_least_exponent(format))) {
        return !mpfr_signbit(value) == !mpfr_signbit(truth) ? 0 : HUGE_VAL;
    }
    if (!mpfr_regular_p(truth) || (measure == EXACT && mpfr_equal_p(rounded, truth))) {
        return HUGE_VAL;
    }
    mpfr_abs(unit, truth, MPFR_RNDZ);
    if (measure == ABSOLUTE && mpfr_cmp_ui(unit, 1) < 0) {
        mpfr_set_ui(unit, 1, MPFR_RNDN);
    }
    if (!pair) {
        mpfr_set_ui_2exp(unit, 1, mpfr_get_exp(unit), MPFR_RNDN);
    }
    mpfr_div_2si(unit, unit, format->bits, MPFR_RNDN);
    if (format->encoding != ENCODING_LIMBS) {
        mpfr_set_ui_2exp(gap, pair ? 8 : 1, format_least_exponent(format), MPFR_RNDN);
        mpfr_max(unit, unit, gap, MPFR_RNDN);
    }
    mpfr_sub(gap, value, truth, MPFR_RNDN);
    mpfr_div(gap, gap, unit, MPFR_RNDN);
    return fabs(mpfr_get_d(gap, MPFR_RNDN));
}

static double bound_of(const Format *format, const Entry *entry)
{
    if (format->encoding == ENCODING_PAIR) {
        return entry->pair;
    }
    if (entry->measure == EXACT) {
        return 0;
    }
    /* For a vendor's library, the bound only has to tell one function from another. */
    return format->encoding == ENCODING_IEEE && format->size > 2 ? entry->pair : 0.51;
}

/* Says what the worst case is, if it is beyond the bound. */
static bool holds(const Subject *subject, const Entry *entry, GArray *list, Measure measure)
{
    const Format *format = &subject->format;
    g_autofree unsigned char *results = evaluate(subject, entry, list);
    mpfr_t value;
    mpfr_t truth;
    mpfr_init2(value, exact_precision(format));
    mpfr_init2(truth, measure == EXACT ? exact_precision(format) : format->bits + 64);
    double worst = -1;
    g_autofree char *where = NULL;
    for (size_t i = 0; i < list->len; i++) {
        const Call *call = &g_array_index(list, Call, i);
        if (is(entry, "copysign") && mpfr_nan_p(call->y)) {
            continue; /* MPFR does not keep a NaN's sign */
        }
        encoding_load(format, value, results + i * format->size);
        find_truth(truth, format, entry, call);
        const double error = error_of(value, truth, format, measure);
        if (error > worst) {
            g_autofree char *x = encoding_hex(call->x);
            g_autofree char *y = encoding_hex(call->y);
            g_autofree char *got = encoding_hex(value);
            g_free(where);
            where = g_strdup_printf("x = %s, y = %s, n = %d: %s", x, y, call->n, got);
            worst = error;
        }
    }
    mpfr_clears(value, truth, NULL);
    const bool within = worst <= bound_of(format, entry);
    if (!within || g_getenv("FPMAP_TEST_OPERANDS")) {
        print_message("%s %s: %.3f%s%s\n", subject->name, entry->name, worst,
                      within ? "" : " is too much, at ", within ? "" : where);
    }
    return within;
}

TEST(every_function_keeps_its_bound)
{
    const Subject *subject = *state;
    const char *asked = g_getenv("FPMAP_TEST_OPERANDS");
    const int draws = asked ? (int)strtol(asked, NULL, 10) : subject->draws;
    bool all = true;
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autoptr(GArray) list = calls_new();
        if (subject->edges) {
            add_edges(list, &subject->format, &entries[i]);
        }
        add_draws(list, &subject->format, &entries[i], draws);
        all &= holds(subject, &entries[i], list, entries[i].measure);
    }
    require(all, "%s has a function beyond its bound", subject->name);
}

TEST(the_usual_exact_cases_are_exact)
{
    static const struct {
        const char *name;
        double x;
        double y;
    } cases[] = {
        {"exp2", 3, 0},    {"exp2", -20, 0},   {"exp10", 2, 0},  {"exp10", 15, 0},
        {"log2", 8, 0},    {"log2", 0.125, 0}, {"log10", 10, 0}, {"log10", 1e7, 0},
        {"cbrt", 27, 0},   {"cbrt", -1e6, 0},  {"cbrt", 343, 0}, {"cbrt", 0.421875, 0},
        {"hypot", 3, 4},   {"hypot", -5, 12},  {"cosh", 0, 0},   {"erfc", 0, 0},
        {"sinpi", 2.5, 0}, {"cospi", 7, 0},    {"tgamma", 1, 0}, {"tgamma", 15, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(subjects) * G_N_ELEMENTS(cases); i++) {
        const Subject *subject = &subjects[i / G_N_ELEMENTS(cases)];
        const size_t k = i % G_N_ELEMENTS(cases);
        const Entry *entry = entries;
        while (!is(entry, cases[k].name)) {
            entry++;
        }
        g_autoptr(GArray) list = calls_new();
        calls_add(list, &subject->format, cases[k].x, cases[k].y);
        require(subject->format.encoding == ENCODING_IEEE || holds(subject, entry, list, EXACT),
                "an exact case is not");
    }
}

TEST(several_formats_compile_together)
{
    static const char *const names[] = {"f16", "f64", "ff", "mp64", NULL};
    g_autoptr(Toolchain) toolchain = rig_cross_toolchain(*state);
    g_autoptr(Program) program = library_program(names);
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_ptr_array_add(programs, program);
    require_ok(build_programs(toolchain, programs, &error));
    require(program->image, "%s", program->fault->message);
}

TEST(a_declared_format_is_not_included_again)
{
    const Format format = format_mp(128);
    g_autoptr(GString) source = g_string_new(NULL);
    format_declare(source, "real", &format, NULL);
    format_include_libm(source, &format);
    format_declare(source, "accum", &format, NULL);
    assert_int_equal(count_occurrences(source->str, "fpmap/mp.h"), 1);
    assert_int_equal(count_occurrences(source->str, "fpmap/libm/mp.h"), 1);
}

int main(void)
{
    record_setup();
    cmocka_set_test_filter(g_getenv("FPMAP_TEST_FILTER"));
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    struct CMUnitTest tests[G_N_ELEMENTS(subjects) + 4] = {
        {"it_compiles_for_sm_90", several_formats_compile_together, .initial_state = "sm_90"},
        {"it_compiles_for_gfx90a", several_formats_compile_together, .initial_state = "gfx90a"},
        cmocka_unit_test(a_declared_format_is_not_included_again),
        cmocka_unit_test(the_usual_exact_cases_are_exact),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        Subject *subject = &subjects[i];
        subject->format = format_named(subject->name);
        subject->program = library_program((const char *const[]){subject->name, NULL});
        g_ptr_array_add(programs, subject->program);
        tests[4 + i] = (struct CMUnitTest){subject->name, every_function_keeps_its_bound,
                                           .initial_state = subject};
    }
    require_ok(build_programs(rig_get()->toolchain, programs, &error));
    return run_unless_omitted(tests, G_N_ELEMENTS(tests));
}
