/*
 * The PTX that the rewriter writes, against the text in tests/rewrite/expected. Only a GPU can run
 * it, so this is what catches a wrong opcode, rounding modifier or operand without one.
 *
 * After a change that is meant, run it with FPMAP_TEST_UPDATE=1 and read the difference in git.
 */
#include "rewrite/ptx/ptx.h"
#include "rewrite/ptx/translate.h"
#include "tests/support/check.h"

#define EXPECTED "tests/rewrite/expected"

/* Steps' registers are numbered in order of appearance, and a constant's, or a's, b's or c's, is
 * shown as that. */
static gboolean rename_step(const GMatchInfo *match, GString *result, void *data)
{
    json_t *names = data;
    g_autofree char *prefix = g_match_info_fetch(match, 1);
    g_autofree char *step = g_match_info_fetch(match, 2);
    g_autofree char *whole = g_match_info_fetch(match, 0);
    json_t *numbers = json_object_get(names, "numbers");
    if (*record_text(names, whole)) {
        g_string_append(result, record_text(names, whole));
        return FALSE;
    }
    if (!json_object_get(numbers, step)) {
        record_set_integer(numbers, step, (long long)json_object_size(numbers));
    }
    g_string_append_printf(result, "%s%.0f", g_str_equal(prefix, "%fpmap") ? "%t" : prefix,
                           record_number(numbers, step));
    return FALSE;
}

/* Without the declarations of registers, which the tests that assemble code cover. */
static char *abridge(const char *ptx)
{
    g_autoptr(GRegex) constant = g_regex_new(
        "^\tmov\\.(?|[bp]\\w+ (%fpmap\\d+), (0\\w*)|\\w+ (%fpmap\\d+), ([abc]));$", 0, 0, NULL);
    g_autoptr(GRegex) step = g_regex_new("(%fpmap|%fpmap_half|\\$fpmap_[a-z]+)(\\d+)", 0, 0, NULL);
    g_autoptr(json_t) names = json_pack("{s:{}}", "numbers");
    g_auto(GStrv) lines = g_strsplit(ptx, "\n", -1);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_regex_split(constant, *line, 0);
        if (g_strv_length(parts) > 2) {
            record_set_text(names, parts[1], parts[2]);
        } else if (**line && !g_str_has_prefix(*line + (**line == '\t'), ".reg ")) {
            g_autofree char *renamed =
                g_regex_replace_eval(step, *line, -1, 0, 0, rename_step, names, NULL);
            g_string_append_printf(text, "%s\n", renamed);
        }
    }
    return g_string_free(text, FALSE);
}

static void require_expected(const char *name, const char *text)
{
    if (g_getenv("FPMAP_TEST_UPDATE")) {
        scratch_write(EXPECTED, name, text);
    }
    g_autofree char *expected = scratch_read(EXPECTED, name);
    g_auto(GStrv) got = g_strsplit(text, "\n", -1);
    g_auto(GStrv) wanted = g_strsplit(expected, "\n", -1);
    for (guint i = 0; got[i] || wanted[i]; i++) {
        require(g_strcmp0(got[i], wanted[i]) == 0, "line %u of %s is \"%s\", not \"%s\"", i + 1,
                name, got[i] ? got[i] : "", wanted[i] ? wanted[i] : "");
    }
}

enum {
    BOOL = 1 << STEP_BOOL,
    U32 = 1 << STEP_U32,
    U64 = 1 << STEP_U64,
    F32 = 1 << STEP_F32,
    F64 = 1 << STEP_F64,
    INTEGERS = U32 | U64,
    FLOATS = F32 | F64,
};

/* Each step that computes, with every type of operand that it takes. */
static const struct {
    const char *meaning;
    StepKind kind;
    int operands;
    unsigned types;
    StepType result; /* of a conversion */
} computations[] = {
    {"a + b", STEP_ADD, 2, .types = INTEGERS | FLOATS},
    {"a - b", STEP_SUBTRACT, 2, .types = INTEGERS | FLOATS},
    {"a * b", STEP_MULTIPLY, 2, .types = INTEGERS | FLOATS},
    {"a / b", STEP_DIVIDE, 2, .types = FLOATS},
    {"a * b + c", STEP_FMA, 3, .types = FLOATS},
    {"sqrt(a)", STEP_SQRT, 1, .types = FLOATS},
    {"-a", STEP_NEGATE, 1, .types = FLOATS},
    {"fabs(a)", STEP_ABSOLUTE, 1, .types = FLOATS},
    {"floor(a)", STEP_FLOOR, 1, .types = F64},
    {"rint(a)", STEP_RINT, 1, .types = F64},
    {"max(a, b)", STEP_MAXIMUM, 2, .types = U32 | FLOATS},
    {"min(a, b)", STEP_MINIMUM, 2, .types = U32},
    {"a to the nearest f16", STEP_ROUND_TO_F16, 1, .types = F32},
    {"about 1 / a", STEP_APPROX_RECIPROCAL, 1, .types = F32},
    {"about sqrt(a)", STEP_APPROX_SQRT, 1, .types = F32},
    {"a & b", STEP_AND, 2, .types = BOOL | INTEGERS},
    {"a | b", STEP_OR, 2, .types = BOOL | INTEGERS},
    {"a ^ b", STEP_XOR, 2, .types = BOOL | INTEGERS},
    {"a << b", STEP_SHIFT_LEFT, 2, .types = INTEGERS},
    {"a >> b, logical", STEP_SHIFT_RIGHT, 2, .types = INTEGERS},
    {"a < b, false for a NaN", STEP_LESS, 2, .types = INTEGERS | FLOATS},
    {"a == b, false for a NaN", STEP_EQUAL, 2, .types = INTEGERS | FLOATS},
    {"a ? b : c", STEP_SELECT, 3, .types = INTEGERS | FLOATS},
    {"(uint32_t)a", STEP_CONVERT, 1, U64, STEP_U32},
    {"(uint64_t)a", STEP_CONVERT, 1, U32, STEP_U64},
    {"(float)a", STEP_CONVERT, 1, F64, STEP_F32},
    {"(double)a", STEP_CONVERT, 1, U32 | F32, STEP_F64},
    {"the bits of a", STEP_BITS, 1, .types = INTEGERS | FLOATS},
};

static StepId input(Steps *steps, StepType type, int index)
{
    return steps_add(steps, (Step){STEP_INPUT, type, .immediate = (uint64_t)index});
}

/* Quick rounding also has the arithmetic of floats go down, up and toward zero. */
static void add_computation(Steps *steps, size_t row, StepType type)
{
    const StepKind kind = computations[row].kind;
    StepId x[3] = {0};
    for (int i = 0; i < computations[row].operands; i++) {
        x[i] = input(steps, kind == STEP_SELECT && i == 0 ? STEP_BOOL : type, i);
    }
    if (kind == STEP_CONVERT) {
        steps_convert(steps, computations[row].result, x[0]);
    } else if (kind == STEP_BITS) {
        steps_bits(steps, x[0]);
    } else {
        steps_apply(steps, kind, x[0], x[1], x[2]);
    }
    for (Direction direction = DIRECTION_DOWN;
         kind <= STEP_SQRT && type >= STEP_F32 && direction <= DIRECTION_TO_ZERO; direction++) {
        steps_add(steps, (Step){kind, type, direction, .operands = {x[0], x[1], x[2]}});
    }
}

/* Those steps from `first` on, whether anything uses them or not. */
static void put_steps(GString *text, const char *meaning, const PtxSites *sites, StepId first)
{
    g_auto(Translation) translation;
    translation_init(&translation, sites);
    for (StepId id = first; id < sites->graph.steps->len; id++) {
        translate_step(&translation, id);
    }
    g_autofree char *abridged = abridge(translation.text->str);
    g_string_append_printf(text, "// %s\n%s", meaning, abridged);
}

static PtxSites with_three_inputs(void)
{
    PtxSites sites = {.handles = g_ptr_array_new(), .site_of = g_hash_table_new(NULL, NULL)};
    graph_init(&sites.graph);
    g_ptr_array_add(sites.handles, "a");
    g_ptr_array_add(sites.handles, "b");
    g_ptr_array_add(sites.handles, "c");
    return sites;
}

TEST(each_step_is_the_instruction_that_it_means)
{
    g_auto(PtxSites) sites = with_three_inputs();
    g_autoptr(GString) text = g_string_new(NULL);
    Steps *steps = sites.graph.steps;
    StepKind next = STEP_ADD;
    for (size_t row = 0; row < G_N_ELEMENTS(computations); row++) {
        const StepId first = steps->len;
        for (StepType type = STEP_BOOL; type <= STEP_F64; type++) {
            if (computations[row].types & 1U << type) {
                add_computation(steps, row, type);
            }
        }
        put_steps(text, computations[row].meaning, &sites, first);
        next += computations[row].kind == next;
    }
    require(next == STEP_NARROW, "step %d has no row", next);
    require_expected("steps.ptx", text->str);
}

static void check_rewriting(const char *name, const char *mode, RewriteOptions options)
{
    g_autofree char *source = scratch_read("tests/rewrite", "sites.ptx");
    g_autoptr(GBytes) code = g_bytes_new(source, strlen(source));
    g_auto(Rewritten) rewritten = {0};
    require_ok(mode_parse(mode, &options.mode, &error) &&
               ptx_rewrite(code, name, &options, &rewritten, &error));
    g_autofree char *text =
        g_strndup(g_bytes_get_data(rewritten.code, NULL), g_bytes_get_size(rewritten.code));
    g_autofree char *file = g_strconcat(name, ".ptx", NULL);
    g_autofree char *abridged = abridge(text);
    require_expected(file, abridged);
}

/* With nothing to fuse, `contract` has each instruction read and then written as it was. */
TEST(each_instruction_is_read_as_what_it_means)
{
    check_rewriting("arithmetic", "contract", (RewriteOptions){0});
}

TEST(comparisons_stores_loads_and_atomics_see_rounded_values)
{
    check_rewriting("consumers", "f16", (RewriteOptions){.quick = true});
}

TEST(a_called_function_has_its_own_random_numbers_and_its_switch)
{
    check_rewriting("caller", "updown", (RewriteOptions){.masked = true});
}

TEST(quick_code_raises_the_alarm_as_it_ends)
{
    check_rewriting("alarm", "bf16", (RewriteOptions){.quick = true});
}

RUN_TESTS(cmocka_unit_test(quick_code_raises_the_alarm_as_it_ends),
          cmocka_unit_test(each_step_is_the_instruction_that_it_means),
          cmocka_unit_test(each_instruction_is_read_as_what_it_means),
          cmocka_unit_test(comparisons_stores_loads_and_atomics_see_rounded_values),
          cmocka_unit_test(a_called_function_has_its_own_random_numbers_and_its_switch))
