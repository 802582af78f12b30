/* `fpmap inspect`, against instruction counts that follow from the algorithms. */
#include "tests/support/check.h"
#include "tests/support/invoke.h"
#include "tests/support/rig.h"

/* The one record that some arguments give. A pair's is that of its bare algorithm. */
static json_t *inspect(const char *architecture, const char *name, const char *format)
{
    toolchain_free(rig_cross_toolchain(architecture));
    g_auto(Outcome) outcome =
        invoke((Invocation){.arguments = WORDS("inspect", name, "--formats", format, "--variants",
                                               g_str_equal(format, "dd") ? "finite" : "default",
                                               "--arch", architecture, "--json")},
               0);
    json_t *record = json_loads(outcome.output, 0, NULL);
    require(record, "not one record: %s", outcome.output);
    return record;
}

static double count_of(const json_t *record, const char *mnemonic)
{
    return record_number(json_object_get(record, "code"), mnemonic);
}

TEST(nvidia)
{
    g_autoptr(json_t) sum = inspect("sm_86", "add", "dd");
    assert_true(count_of(sum, "DADD") == 20 && record_number(sum, "instructions") == 20);
    assert_true(record_number(sum, "registers") >= 8 && record_number(sum, "spills") == 0);

    g_autoptr(json_t) quotient = inspect("sm_86", "div", "f16");
    assert_true(count_of(quotient, "MUFU.RCP") == 1 && count_of(quotient, "FFMA") >= 4);
    assert_true(record_number(quotient, "called_instructions") > 50);

    g_autoptr(json_t) wide = inspect("sm_86", "mul", "mp4096");
    assert_true(record_number(wide, "spills") > 0 && record_number(wide, "stack_bytes") >= 512);

    g_autoptr(json_t) sine = inspect("sm_90", "sin.approx.f32", "f32");
    assert_true(count_of(sine, "MUFU.SIN") == 1 && record_number(sine, "instructions") == 2);
}

TEST(amd)
{
    g_autoptr(json_t) sum = inspect("gfx90a", "add", "dd");
    assert_true(count_of(sum, "v_add_f64") == 20 && record_number(sum, "registers") >= 8);
    assert_true(record_number(sum, "stack_bytes") == 0);
    g_auto(Outcome) table = invoke(
        (Invocation){.arguments = WORDS("inspect", "fma", "--formats=f64", "--arch=GFX90A")}, 0);
    assert_true(g_regex_match_simple("^fma +f64 +default +1 .* v_fmac?_f64", table.output,
                                     G_REGEX_MULTILINE, 0));
}

TEST(an_architecture_that_the_compiler_lacks_is_bad_input)
{
    toolchain_free(rig_cross_toolchain("sm_90"));
    g_auto(Outcome) outcome = invoke(
        (Invocation){.arguments = WORDS("inspect", "add", "--formats", "f32", "--arch", "sm_10")},
        2);
    require_contains(outcome.errors, "does not seem to know sm_10");
}

RUN_TESTS(cmocka_unit_test(nvidia), cmocka_unit_test(amd),
          cmocka_unit_test(an_architecture_that_the_compiler_lacks_is_bad_input))
