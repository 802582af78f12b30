/* The layer records each scenario of opencl_subject.c on PoCL, and the runner runs it again. */
#include <dlfcn.h>

#include "core/command.h"
#include "core/files.h"
#include "replay/opencl/spirv.h"
#include "replay/recording/recording.h"
#include "replay/runner.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"

enum {
    COUNT = 256,
    RAMP_SUM = COUNT * (COUNT - 1) / 2,
    LOWER_SUM = COUNT / 2 * (COUNT / 2 - 1) / 2,
};

/* PoCL and its LLVM are loaded into this process, and do not free all that they take. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

static char *need(const char *name)
{
    need_plugin(name);
    return files_find_library(name, NULL);
}

static const Runner *find_runner(void)
{
    g_free(need("pocl.icd"));
    g_autofree char *path = need("opencl-runner.so");
    void *library = dlopen(path, RTLD_NOW);
    require(library, "%s", dlerror());
    return dlsym(library, "fpmap_runner");
}

/* The program must print the sum that it would unrecorded, saved or refused. */
static Outcome run_recorded(const char *scenario, const char *folder, int sum, int status)
{
    g_free(need("opencl-recorder.so"));
    g_autofree char *vendors = need("pocl.icd");
    g_autofree char *assembler = need("spirv-as");
    g_autofree char *subject =
        g_build_filename(g_getenv("FPMAP_BUILD"), "mocks/opencl-subject", NULL);
    g_autofree char *module = g_strconcat(folder, ".spv", NULL);
    require_ok(command_run(WORDS(assembler, "--target-env", "spv1.1",
                                 "tests/replay/opencl_subject.spvasm", "-o", module),
                           NULL, NULL, &error));
    const Outcome outcome =
        invoke((Invocation){WORDS("record", "--count", "9", "--out", folder, "--", subject,
                                  scenario, "tests/replay/opencl_subject.cl", module),
                            .environment = WORDS("OCL_ICD_VENDORS", vendors)},
               status);
    g_autofree char *expected = g_strdup_printf("%d\n", sum);
    assert_string_equal(outcome.output, expected);
    return outcome;
}

static GPtrArray *record_all(const char *scenario, int sum)
{
    g_autofree char *folder = scratch_folder();
    g_auto(Outcome) outcome = run_recorded(scenario, folder, sum, 0);
    require_lacks(outcome.errors, "refused");
    GPtrArray *launches = NULL;
    require_ok(launches = recording_list(folder, &error));
    GPtrArray *captures = g_ptr_array_new_with_free_func((GDestroyNotify)capture_free);
    for (guint i = 0; i < launches->len; i++) {
        Capture *capture = NULL;
        require_ok(capture = recording_read(launches->pdata[i], &error));
        g_ptr_array_add(captures, capture);
    }
    g_ptr_array_unref(launches);
    return captures;
}

static const Allocation *allocation_at(const Capture *capture, guint index)
{
    return &g_array_index(capture->allocations, Allocation, index);
}

static const KernelArgument *argument_at(const Capture *capture, guint index)
{
    return &g_array_index(capture->arguments, KernelArgument, index);
}

static int element(GBytes *bytes, size_t index)
{
    return (int)((const float *)g_bytes_get_data(bytes, NULL))[index];
}

/* Twice, since each run must start from the recorded memory. */
static void require_same_result(const Runner *runner, const Capture *capture)
{
    double seconds = -1;
    require_ok(runner->run(NULL, 0, &seconds, &error));
    require_ok(runner->run(NULL, 0, &seconds, &error));
    assert_true(seconds >= 0);
    for (guint i = 0; i < capture->allocations->len; i++) {
        GBytes *after = allocation_at(capture, i)->after;
        g_autofree void *result = g_malloc(g_bytes_get_size(after));
        require_ok(runner->read(i, result, &error));
        assert_memory_equal(result, g_bytes_get_data(after, NULL), g_bytes_get_size(after));
    }
}

static void require_replay(const Capture *capture, GBytes *code)
{
    const Runner *runner = find_runner();
    DeviceInfo info;
    require_ok(runner->open(capture, NULL, &info, &error));
    assert_string_equal(info.name, capture->device);
    require_ok(runner->load(code, 0, &error));
    require_same_result(runner, capture);
    require_ok(runner->close(&error));
}

static Capture *record_and_replay(const char *scenario, int sum)
{
    g_autoptr(GPtrArray) captures = record_all(scenario, sum);
    assert_int_equal(captures->len, 1);
    require_replay(captures->pdata[0], NULL);
    return g_ptr_array_steal_index(captures, 0);
}

TEST(buffers_are_saved_even_if_the_host_may_not_read_them)
{
    g_autoptr(Capture) capture = record_and_replay("buffers", -2 * RAMP_SUM);
    g_autofree char *source = scratch_read("tests/replay", "opencl_subject.cl");
    assert_int_equal(g_bytes_get_size(capture->code), strlen(source));
    assert_memory_equal(g_bytes_get_data(capture->code, NULL), source, strlen(source));
    assert_string_equal(capture->options, "-D SIGN=-1");
    assert_int_equal(capture->block[0], 0);
    assert_int_equal(element(allocation_at(capture, 0)->before, 9), 9);
    assert_int_equal(element(allocation_at(capture, 0)->after, 9), -18);
    assert_int_equal(element(allocation_at(capture, 1)->before, 9), 9);
}

TEST(a_build_that_is_refused_leaves_the_earlier_options)
{
    g_autoptr(Capture) capture = record_and_replay("rebuild", -2 * RAMP_SUM);
    assert_string_equal(capture->options, "-D SIGN=-1");
}

TEST(a_sub_buffer_is_a_place_in_its_parent)
{
    g_autoptr(Capture) capture = record_and_replay("sub_buffer", -LOWER_SUM);
    assert_int_equal(capture->allocations->len, 1);
    assert_int_equal(argument_at(capture, 0)->offset, COUNT / 2 * sizeof(float));
    assert_int_equal(element(allocation_at(capture, 0)->after, COUNT / 2 + 3), -6);
}

TEST(local_memory_null_and_the_shape_are_saved_and_survive_translation)
{
    g_autoptr(Capture) capture = record_and_replay("local_memory", RAMP_SUM);
    assert_int_equal(argument_at(capture, 1)->size, 32 * sizeof(float));
    assert_int_equal(argument_at(capture, 2)->kind, ARGUMENT_NULL);
    assert_int_equal(capture->offset[1], 8);
    assert_int_not_equal(capture->sub_group, 0);
    assert_int_equal(element(allocation_at(capture, 0)->after, 127), 127);
    assert_int_equal(element(allocation_at(capture, 0)->after, 128), 159);
    g_autoptr(GBytes) code = NULL;
    require_ok(code = opencl_spirv(capture, &error));
    require_replay(capture, code);
}

TEST(a_clone_of_a_linked_kernel_has_its_own_arguments)
{
    g_autoptr(Capture) capture = record_and_replay("clone_and_link", 3 * RAMP_SUM);
    assert_string_equal(capture->options, "-DSIGN=halve(2)");
    assert_int_equal(element(argument_at(capture, 2)->value, 0), 3);
}

TEST(pointers_in_structs_and_in_memory_are_followed_and_moved)
{
    g_autoptr(Capture) capture = record_and_replay("svm", 4 * RAMP_SUM - 3 * LOWER_SUM);
    assert_int_equal(capture->allocations->len, 2);
    const uint64_t *table = g_bytes_get_data(allocation_at(capture, 0)->after, NULL);
    assert_int_equal(table[1], allocation_at(capture, 1)->address + (COUNT - 1) * sizeof(float));
}

TEST(usm_is_saved_whole)
{
    g_autoptr(Capture) capture = record_and_replay("usm", -2 * (RAMP_SUM - (COUNT - 1)));
    assert_int_equal(argument_at(capture, 0)->offset, sizeof(float));
    assert_int_equal(element(allocation_at(capture, 1)->before, COUNT - 1), COUNT - 1);
}

TEST(a_specialization_constant_is_baked_in)
{
    g_autoptr(Capture) capture = record_and_replay("constant", RAMP_SUM + 1000);
    assert_int_equal(capture->kind, CODE_SPIRV);
    assert_int_equal(element(allocation_at(capture, 0)->after, 0), 1000);
}

TEST(memory_is_copied_after_the_wait_list)
{
    g_autoptr(Capture) capture = record_and_replay("out_of_order", -10 * COUNT);
    assert_int_equal(element(allocation_at(capture, 1)->before, 9), 5);
}

TEST(each_threads_launch_is_saved_apart)
{
    g_autoptr(GPtrArray) captures = record_all("threads", 16 * RAMP_SUM);
    assert_int_equal(captures->len, 4);
    for (guint i = 0; i < captures->len; i++) {
        const Allocation *data = allocation_at(captures->pdata[i], 0);
        assert_int_equal(element(data->after, COUNT - 1), -2 * element(data->before, COUNT - 1));
    }
}

TEST(what_cannot_be_saved_is_refused_and_still_runs)
{
    static const struct {
        const char *scenario;
        int sum;
        const char *advice;
    } cases[] = {
        {"user_event", -2 * RAMP_SUM, "complete that before the launch"},
        {"callback", -2 * RAMP_SUM, "from an event's callback"},
        {"binary", -2 * RAMP_SUM, "built from source or SPIR-V"},
        {"image", 4 * COUNT, "argument 0 is an image"},
        {"command_buffer", -2 * RAMP_SUM, "enqueue it directly"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = scratch_folder();
        g_auto(Outcome) outcome = run_recorded(cases[i].scenario, folder, cases[i].sum, FAULT_RUN);
        require_contains(outcome.errors, cases[i].advice);
    }
}

TEST(a_device_before_2_1_takes_spirv_through_its_extension)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *layer = g_build_filename(g_getenv("FPMAP_BUILD"), "mocks/opencl_2_0.so", NULL);
    g_auto(Outcome) recorded G_GNUC_UNUSED = run_recorded("constant", folder, RAMP_SUM + 1000, 0);
    g_auto(Outcome) replayed =
        invoke((Invocation){WORDS("replay", folder, "--as", "ieee", "--json"),
                            .environment = WORDS("OPENCL_LAYERS", layer)},
               0);
    require_contains(replayed.output, "OpenCL 2.0 ");
    require_contains(replayed.output, "\"identical\":true");
}

TEST(the_layer_exports_what_old_and_new_loaders_look_for)
{
    g_autofree char *path = need("opencl-recorder.so");
    void *library = dlopen(path, RTLD_NOW);
    require(library, "%s", dlerror());
    assert_non_null(dlsym(library, "clInitLayer"));
    assert_non_null(dlsym(library, "clInitLayerWithProperties"));
    assert_non_null(dlsym(library, "clDeinitLayer"));
    assert_null(dlsym(library, "recorder_wants"));
}

static Capture *capture_of_source(const char *source, const char *options)
{
    g_free(need("llvm-spirv"));
    Capture *capture = capture_new();
    capture->kernel = g_strdup("k");
    capture->device = g_strdup("");
    capture->options = g_strdup(options);
    capture->kind = CODE_OPENCL_C;
    capture->code = g_bytes_new(source, strlen(source));
    capture->dimensions = 1;
    capture->grid[0] = 1;
    return capture;
}

TEST(the_control_block_starts_as_given_and_then_zeros)
{
    const Runner *runner = find_runner();
    g_autoptr(Capture) capture = capture_of_source(
        "kernel void k(global uint *control) { control[0] += control[1] + control[2]++; }", "");
    g_autoptr(GBytes) code = NULL;
    DeviceInfo info;
    double seconds = 0;
    uint32_t control[] = {5, 7};
    require_ok(code = opencl_spirv(capture, &error));
    require_fault(runner->open(capture, "cuda:0", &info, &error), FAULT_INPUT, "opencl:0 (");
    require_fault(runner->open(capture, "opencl:99", &info, &error), FAULT_RUN, "opencl:0 (");
    require_ok(runner->open(capture, NULL, &info, &error));
    require_fault(runner->load(code, 0, &error), FAULT_INPUT, "the recording has 0");
    require_ok(runner->load(code, 3, &error));
    require_ok(runner->run(control, 2, &seconds, &error));
    require_ok(runner->run(control, 2, &seconds, &error));
    assert_int_equal(control[0], 19);
    require_ok(runner->close(&error));
}

TEST(a_compilers_error_names_the_line)
{
    const Runner *runner = find_runner();
    g_autoptr(Capture) capture =
        capture_of_source("kernel void k(void)\n{ oops = 1; }", "-cl-nv-verbose");
    g_autoptr(Capture) headless = capture_of_source("#include \"absent.h\"", "");
    DeviceInfo info;
    require_fault(opencl_spirv(capture, &error), FAULT_INPUT, "kernel.cl:2:3: error");
    require_fault(opencl_spirv(headless, &error), FAULT_INPUT, "with its headers");
    require_ok(runner->open(capture, NULL, &info, &error));
    require_fault(runner->load(NULL, 0, &error), FAULT_RUN, "undeclared identifier 'oops'");
    require_ok(runner->close(&error));
}

TEST(only_opencls_own_options_reach_clang)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    require_ok(opencl_add_options(
        words, "-D A=\"1 + 2\" -o out -UB -I /x -cl-nv-verbose -E -cl-std=CL1.2 -cl-mad-enable",
        &error));
    g_ptr_array_add(words, NULL);
    g_autofree char *all = g_strjoinv("|", (char **)words->pdata);
    assert_string_equal(all, "-DA=1 + 2|-UB|-I/x|-cl-std=CL1.2|-cl-mad-enable");
    require_fault(opencl_add_options(words, "-D", &error), FAULT_INPUT, "-D lacks");
    require_fault(opencl_add_options(words, "-D'A", &error), FAULT_INPUT, "make no sense");

    g_autoptr(Capture) capture = capture_of_source(
        "#if __OPENCL_C_VERSION__ == 120\nkernel void k(void) {}\n#else\n#error\n#endif",
        "-cl-std=CL1.2");
    g_autoptr(GBytes) code = NULL;
    require_ok(code = opencl_spirv(capture, &error));
}

RUN_TESTS(cmocka_unit_test(buffers_are_saved_even_if_the_host_may_not_read_them),
          cmocka_unit_test(a_build_that_is_refused_leaves_the_earlier_options),
          cmocka_unit_test(a_sub_buffer_is_a_place_in_its_parent),
          cmocka_unit_test(local_memory_null_and_the_shape_are_saved_and_survive_translation),
          cmocka_unit_test(a_clone_of_a_linked_kernel_has_its_own_arguments),
          cmocka_unit_test(pointers_in_structs_and_in_memory_are_followed_and_moved),
          cmocka_unit_test(usm_is_saved_whole),
          cmocka_unit_test(a_specialization_constant_is_baked_in),
          cmocka_unit_test(memory_is_copied_after_the_wait_list),
          cmocka_unit_test(each_threads_launch_is_saved_apart),
          cmocka_unit_test(what_cannot_be_saved_is_refused_and_still_runs),
          cmocka_unit_test(a_device_before_2_1_takes_spirv_through_its_extension),
          cmocka_unit_test(the_layer_exports_what_old_and_new_loaders_look_for),
          cmocka_unit_test(the_control_block_starts_as_given_and_then_zeros),
          cmocka_unit_test(a_compilers_error_names_the_line),
          cmocka_unit_test(only_opencls_own_options_reach_clang))
