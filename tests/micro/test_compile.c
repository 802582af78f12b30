/*
 * Every kernel compiles for NVIDIA and AMD, wherever that compiler is installed. With
 * $FPMAP_TEST_TOOLKITS set, a missing compiler is a failure.
 */
#include "device/build.h"
#include "micro/ops.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

static Toolchain *open_or_skip(const char *backend, const char *architecture)
{
    g_autoptr(GError) absence = NULL;
    Toolchain *toolchain = toolchain_open(backend, architecture, &absence);
    require(toolchain || !g_getenv("FPMAP_TEST_TOOLKITS"), "%s", absence->message);
    if (!toolchain) {
        g_clear_error(&absence);
        skip();
    }
    return toolchain;
}

static void add_all(GPtrArray *list, const char *names)
{
    g_auto(GStrv) words = g_strsplit(names, ",", -1);
    for (char **word = words; *word; word++) {
        settings_add(list, *word);
    }
}

static void require_compiled(const char *backend, const char *architecture, const char *formats,
                             const char *only, CompileModes modes)
{
    g_autoptr(Toolchain) toolchain = open_or_skip(backend, architecture);
    DeviceInfo device = {.units = 1, .warp_size = 32, .threads_per_unit = 32};
    g_strlcpy(device.backend, backend, sizeof device.backend);
    g_strlcpy(device.architecture, architecture, sizeof device.architecture);
    g_auto(Settings) settings;
    g_auto(Plan) plan;
    settings_init(&settings);
    plan_init(&plan);
    settings.modes = modes;
    add_all(settings.formats, formats);
    add_all(settings.only, only);
    require_ok(ops_suite.plan(&plan, &settings, &device, &error));
    static const char *const sources[][2] = {
        {"tests/device/barriers.cu", "dd"},    {"tests/device/functions.cu", "bf16"},
        {"tests/device/functions.cu", "f16"},  {"tests/device/functions.cu", "f64"},
        {"tests/device/functions.cu", "ff"},   {"tests/device/functions.cu", "dd"},
        {"tests/device/functions.cu", "mp128"}};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const Format format = format_named(sources[i][1]);
        if (settings_select(settings.formats, format.name)) {
            g_ptr_array_add(plan.programs, rig_program(sources[i][0], &format, modes));
        }
    }

    require_ok(build_programs(toolchain, plan.programs, &error));
    assert_true(plan.programs->len > 1);
    for (guint i = 0; i < plan.programs->len; i++) {
        const Program *program = plan.programs->pdata[i];
        require(program->image, "%s: %s", program->name, program->fault->message);
        assert_memory_equal(g_bytes_get_data(program->image, NULL), "\177ELF", 4);
    }
}

static const CompileModes usual = {0};
static const CompileModes unusual = {true, true, true};

TEST(everything_compiles_for_sm_90)
{
    require_compiled("cuda", "sm_90", "", "", usual);
}

TEST(everything_compiles_for_gfx90a)
{
    require_compiled("hip", "gfx90a", "", "", usual);
}

TEST(a_sample_compiles_for_older_and_newer_chips)
{
    require_compiled("cuda", "sm_75", "f16,bf16,dd,mp256", "fma,exp", usual);
    require_compiled("cuda", "sm_80", "bf16", "add,mul", usual);
    require_compiled("cuda", "sm_120", "f16,bf16,ff,mp256", "mul,div", usual);
}

TEST(odd_widths_and_other_modes_compile_for_nvidia)
{
    require_compiled("cuda", "sm_90", "ff,mp96,mp4096", "", unusual);
}

TEST(odd_widths_and_other_modes_compile_for_amd)
{
    require_compiled("hip", "gfx1030", "f16,ff,mp96,mp4096", "fma,div", unusual);
}

TEST(an_unknown_architecture_is_a_fault_of_the_program)
{
    g_autoptr(Toolchain) toolchain = open_or_skip("hip", "gfx9999");
    const Format format = format_named("f32");
    g_autoptr(Program) program = rig_program("tests/device/barriers.cu", &format, usual);
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_ptr_array_add(programs, program);
    require_ok(build_programs(toolchain, programs, &error));
    assert_true(!program->image && program->fault);
}

RUN_TESTS(cmocka_unit_test(everything_compiles_for_sm_90),
          cmocka_unit_test(everything_compiles_for_gfx90a),
          cmocka_unit_test(a_sample_compiles_for_older_and_newer_chips),
          cmocka_unit_test(odd_widths_and_other_modes_compile_for_nvidia),
          cmocka_unit_test(odd_widths_and_other_modes_compile_for_amd),
          cmocka_unit_test(an_unknown_architecture_is_a_fault_of_the_program))
