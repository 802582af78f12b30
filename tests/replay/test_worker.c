/* A CUDA launch's way through `fpmap replay`, with tests/mocks/runner.c for the device. */
#include <glib/gstdio.h>

#include "core/files.h"
#include "replay/recording/writer.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"

#define ADDRESS UINT64_C(0x7f0000000000)

#define PTX                                                                                        \
    ".version 8.0\n.target sm_90\n.address_size 64\n"                                              \
    ".visible .entry %s(.param .u64 array)\n{\n"                                                   \
    ".reg .f32 %%f<3>;\n.reg .b64 %%rd<3>;\n"                                                      \
    "ld.param.u64 %%rd1, [array];\ncvta.to.global.u64 %%rd2, %%rd1;\n"                             \
    "ld.global.f32 %%f1, [%%rd2];\nmul.rn.f32 %%f2, %%f1, %%f1;\n"                                 \
    "st.global.f32 [%%rd2], %%f2;\nret;\n}\n"

static void copy_built(const char *built, const char *folder, const char *name)
{
    g_autofree char *from = g_build_filename(g_getenv("FPMAP_BUILD"), built, NULL);
    g_autofree char *to = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    require_ok(g_file_get_contents(from, &bytes, &size, &error));
    require_ok(files_write(folder, name, bytes, size, &error));
    assert_int_equal(g_chmod(to, 0755), 0);
}

static void save_launch(const char *folder, const char *kernel)
{
    g_autoptr(Capture) capture = capture_new();
    char *code = g_strdup_printf(PTX, kernel);
    capture->kernel = g_strdup(kernel);
    capture->device = g_strdup("Mock");
    capture->options = g_strdup("");
    capture->code = g_bytes_new_take(code, strlen(code));
    capture->dimensions = 3;
    for (int i = 0; i < 3; i++) {
        capture->grid[i] = capture->block[i] = 1;
    }
    const KernelArgument passed = {ARGUMENT_VALUE,
                                   .value = g_bytes_new(&(uint64_t){ADDRESS}, sizeof(uint64_t))};
    const Allocation allocation = {NULL, ADDRESS, g_bytes_new(&(float){2}, sizeof(float)),
                                   g_bytes_new(&(float){4}, sizeof(float))};
    g_array_append_val(capture->arguments, passed);
    g_array_append_val(capture->allocations, allocation);
    require_ok(writer_save(folder, capture, &error));
}

static Run *replay(const char *kernel, const char *modes, int status)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *build = g_strdup(g_getenv("FPMAP_BUILD"));
    copy_built("fpmap", folder, "fpmap");
    copy_built("mocks/runner.so", folder, "lib/fpmap/cuda-runner.so");
    save_launch(folder, kernel);
    assert_true(g_setenv("FPMAP_BUILD", folder, TRUE));
    g_auto(Outcome) outcome = invoke(
        (Invocation){WORDS("replay", "launch-0", "--as", modes, "--out", "."), .folder = folder},
        status);
    assert_true(g_setenv("FPMAP_BUILD", build, TRUE));
    Run *run = NULL;
    require_ok(run = run_read(folder, &error));
    return run;
}

TEST(an_alarm_has_the_mode_redone)
{
    g_autoptr(Run) run = replay("steady", "sr", 0);
    g_autoptr(GPtrArray) records = run_results(run);
    assert_int_equal(records->len, 2);
    assert_true(record_flag(records->pdata[0], "identical"));
    assert_string_equal(record_text(records->pdata[1], "format"), "f32");
    assert_true(record_flag(records->pdata[1], "redone"));
    require_near(record_number(records->pdata[1], "rel_error"), 0.25, 0);
    require_near(record_number(records->pdata[1], "slowdown"), 3, 0);
}

TEST(a_race_is_told_from_another_device)
{
    g_autoptr(Run) run = replay("racy", "ieee", 0);
    g_autoptr(GPtrArray) records = run_results(run);
    assert_true(json_is_false(json_object_get(records->pdata[0], "identical")));
    assert_true(json_is_false(json_object_get(records->pdata[0], "repeatable")));
    require_contains(record_text(records->pdata[0], "note"), "from run to run");
}

TEST(a_crash_costs_only_its_mode)
{
    g_autoptr(Run) run = replay("crash", "sr,f32", 1);
    g_autoptr(GPtrArray) records = run_results(run);
    assert_int_equal(run_count(run, "ok"), 2);
    assert_int_equal(run_count(run, "failed"), 1);
    require_contains(record_text(records->pdata[1], "reason"), "exited with 9");
}

RUN_TESTS(cmocka_unit_test(an_alarm_has_the_mode_redone),
          cmocka_unit_test(a_race_is_told_from_another_device),
          cmocka_unit_test(a_crash_costs_only_its_mode))
