/* The recording format: what is written comes back, and what is damaged is refused. */
#include <unistd.h>

#include "core/files.h"
#include "replay/recording/environment.h"
#include "replay/recording/format.h"
#include "replay/recording/manifest.h"
#include "replay/recording/names.h"
#include "replay/recording/recording.h"
#include "replay/recording/writer.h"
#include "tests/support/check.h"

static GBytes *bytes_of(const char *text)
{
    return g_bytes_new(text, strlen(text));
}

static Capture *sample(long number)
{
    Capture *capture = capture_new();
    *capture = (Capture){.kernel = g_strdup("step"),
                         .number = number,
                         .device = g_strdup("a \"card\""),
                         .kind = CODE_OPENCL_C,
                         .code = bytes_of("kernel"),
                         .options = g_strdup("-DN=1"),
                         .dimensions = 2,
                         .grid = {6, 4},
                         .block = {3, 2},
                         .offset = {0, 9},
                         .sub_group = 16,
                         .arguments = capture->arguments,
                         .allocations = capture->allocations};
    const Allocation allocations[] = {
        {NULL, 0xff00000000001000, bytes_of("same"), bytes_of("same")},
        {g_strdup("table"), 0x2000, bytes_of("before"), bytes_of("after!")},
    };
    const KernelArgument arguments[] = {
        {.kind = ARGUMENT_VALUE, .value = g_bytes_new("\0\xff\x10", 3)},
        {.kind = ARGUMENT_MEMORY, .allocation = 1, .offset = 6},
        {.kind = ARGUMENT_LOCAL, .size = 512},
        {.kind = ARGUMENT_NULL}};
    g_array_append_vals(capture->allocations, allocations, G_N_ELEMENTS(allocations));
    g_array_append_vals(capture->arguments, arguments, G_N_ELEMENTS(arguments));
    return capture;
}

/* With launches 2 and 10. */
static char *make_recording(bool finished)
{
    char *folder = scratch_folder();
    require_ok(manifest_begin(folder, &error));
    for (long number = 10; number > 0; number -= 8) {
        g_autoptr(Capture) capture = sample(number);
        require_ok(writer_save(folder, capture, &error));
    }
    if (finished) {
        g_autoptr(json_t) manifest = NULL;
        require_ok(manifest =
                       manifest_finish(folder, (char *[]){"./a", "\xff", NULL}, 0, false, &error));
    }
    return folder;
}

static char *make_launch(void)
{
    g_autofree char *folder = make_recording(false);
    return format_launch_folder(folder, 2);
}

static void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_int_equal(unlink(path), 0);
}

TEST(a_capture_comes_back)
{
    g_autofree char *folder = make_recording(true);
    g_autoptr(GPtrArray) launches = NULL;
    require_ok(launches = recording_list(folder, &error));
    assert_int_equal(launches->len, 2);
    g_autoptr(Capture) read = NULL;
    g_autoptr(Capture) wrote = sample(10);
    require_ok(read = recording_read(launches->pdata[1], &error));
    assert_int_equal(read->number, 10);
    assert_string_equal(read->device, wrote->device);
    assert_string_equal(read->options, wrote->options);
    assert_true(read->kind == CODE_OPENCL_C && g_bytes_equal(read->code, wrote->code));
    assert_true(read->dimensions == 2 && capture_threads(read) == 24 && read->sub_group == 16);
    assert_true(read->block[1] == 2 && read->block[2] == 1 && read->offset[1] == 9);
    for (guint i = 0; i < 2; i++) {
        const Allocation *a = &g_array_index(read->allocations, Allocation, i);
        const Allocation *b = &g_array_index(wrote->allocations, Allocation, i);
        assert_true(a->address == b->address && g_strcmp0(a->variable, b->variable) == 0);
        assert_true(g_bytes_equal(a->before, b->before) && g_bytes_equal(a->after, b->after));
    }
    for (guint i = 0; i < 4; i++) {
        const KernelArgument *a = &g_array_index(read->arguments, KernelArgument, i);
        const KernelArgument *b = &g_array_index(wrote->arguments, KernelArgument, i);
        assert_true(a->kind == b->kind && a->allocation == b->allocation &&
                    a->offset == b->offset && a->size == b->size);
        assert_true(!b->value || g_bytes_equal(a->value, b->value));
    }
    assert_false(scratch_has(launches->pdata[1], "after-0.bin"));
    require_fault(manifest_begin(folder, &error), FAULT_INPUT, "already holds");
}

/* Its checksums are sha256sum's. This must be read for ever. */
TEST(version_1_is_read)
{
    g_autofree char *folder = scratch_folder();
    scratch_write(folder, "code.ptx", "abc");
    scratch_write(
        folder, LAUNCH_FILE,
        "{\"kind\": \"launch\", \"version\": 1, \"kernel\": \"k\", \"number\": 3,\r\n"
        "\"device\": \"\", \"language\": \"ptx\", \"options\": \"\", \"grid\": [5], \"block\": [7],"
        "\"offset\": [0], \"cluster\": [0], \"shared_bytes\": 8, \"sub_group\": 0,"
        "\"cooperative\": true, \"arguments\": [{\"kind\": \"value\", \"bytes\": \"2a\"}],"
        "\"allocations\": [], \"added\": \"later\", \"code\": {\"size\": 3, \"sha256\":"
        "\"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\"}, \"checksum\":"
        "\"ef88c6cc4afc9170b4fc3b2894455d0cf7c6185de74e16d68e8fcef42587ea10\"}");
    g_autoptr(Capture) read = NULL;
    require_ok(read = recording_read(folder, &error));
    assert_true(capture_threads(read) == 35 && read->cooperative && read->shared_bytes == 8);
}

TEST(a_mangled_field_is_named)
{
    static const char *const cases[][3] = {
        {"version", "2", "use a newer fpmap"},
        {"kind", "\"run\"", "lacks the kind"},
        {"kernel", "\"\"", "\"kernel\" must be text"},
        {"kernel", "\"other\"", "do not match its checksum"},
        {"number", "-1", "\"number\" must be a whole number"},
        {"language", "\"../ptx\"", "unknown \"language\""},
        {"grid", "[1,1,1,1]", "1, 2 or 3"},
        {"grid", "[4294967296,4294967296]", "too large"},
        {"grid", "[1.5,1]", "whole number"},
        {"block", "[0,2]", "\"block\" is empty"},
        {"block", "[3]", "as many numbers"},
        {"code", "{}", "for code.cl"},
        {"allocations", "[]", "no allocation 1"},
        {"allocations", "7", "must be a list"},
        {"arguments", "[{\"kind\":\"value\",\"bytes\":\"abc\"}]", "pairs of hexadecimal"},
        {"arguments", "[{\"kind\":\"memory\",\"allocation\":0,\"offset\":5}]", "from 0 to 4"},
    };
    g_autofree char *folder = make_launch();
    g_autofree char *whole = scratch_read(folder, LAUNCH_FILE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) launch = json_loads(whole, 0, NULL);
        json_object_set_new(launch, cases[i][0], json_loads(cases[i][1], JSON_DECODE_ANY, NULL));
        g_autofree char *text = record_line(launch);
        scratch_write(folder, LAUNCH_FILE, text);
        require_fault(recording_read(folder, &error), FAULT_INPUT, cases[i][2]);
    }
}

TEST(addresses_neither_overlap_nor_wrap)
{
    g_autofree char *folder = scratch_folder();
    for (long i = 0; i < 2; i++) {
        g_autoptr(Capture) capture = sample(i);
        g_array_index(capture->allocations, Allocation, 0).address = i ? 0x2005 : UINT64_MAX - 1;
        require_ok(writer_save(folder, capture, &error));
        g_autofree char *launch = format_launch_folder(folder, i);
        require_fault(recording_read(launch, &error), FAULT_INPUT, i ? "overlap" : "no address");
    }
}

TEST(a_damaged_file_is_named)
{
    static const char *const names[] = {LAUNCH_FILE, "code.cl", "before-0.bin", "after-1.bin"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folder = make_launch();
        g_autofree char *text = scratch_read(folder, names[i]);
        text[0] ^= 1;
        scratch_write(folder, names[i], text);
        require_fault(recording_read(folder, &error), FAULT_INPUT, names[i]);
        text[0] ^= 1;
        text[strlen(text) / 2] = '\0';
        scratch_write(folder, names[i], text);
        require_fault(recording_read(folder, &error), FAULT_INPUT, names[i]);
        remove_file(folder, names[i]);
        require_fault(recording_read(folder, &error), FAULT_INPUT, "is missing");
    }
}

TEST(a_cut_off_recording_keeps_its_launches)
{
    g_autofree char *folder = make_recording(false);
    g_autofree char *first = format_launch_folder(folder, 2);
    g_autofree char *second = format_launch_folder(folder, 10);
    remove_file(first, LAUNCH_FILE);
    require_fault(recording_list(folder, &error), FAULT_INPUT, second);
    g_autoptr(GPtrArray) launches = NULL;
    require_ok(launches = recording_list(second, &error));
    assert_string_equal(launches->pdata[0], second);
    files_remove_tree(second);
    require_fault(recording_list(folder, &error), FAULT_INPUT, "before any launch was saved");
}

TEST(a_recording_must_be_whole)
{
    g_autofree char *folder = make_recording(true);
    g_autofree char *launch = format_launch_folder(folder, 10);
    files_remove_tree(launch);
    require_fault(recording_list(folder, &error), FAULT_INPUT, "launch-10/launch.json");
    require_fault(recording_list(launch, &error), FAULT_INPUT, "does not exist");
    scratch_write(folder, MANIFEST_FILE, "{\"kind\": \"recording\", \"version\": 1}");
    require_fault(recording_list(folder, &error), FAULT_INPUT, "is damaged");
    g_autofree char *empty = scratch_folder();
    require_fault(recording_list(empty, &error), FAULT_INPUT, "is not a recording");
}

TEST(patterns_see_through_mangling)
{
    static const char *const cases[][3] = {
        /* a kernel, a pattern that matches it, and one that does not */
        {"force", "f?r*", "forc"},
        {"_Z5forceiPKf", "other, force", "Kf"},
        {"_Z5forceiPKf", "_Z5forceiPKf", "Force"},
        {"_ZL4stepP5Force", "step", "Force"},
        {"_ZN2md4pair4stepIfEEvPT_", "pair::step", "pair"},
        {"_ZN12_GLOBAL__N_14stepEv", "step", "tep"},
        {"_ZN8__main__4axpyB2v1B4cw51E5ArrayIfE", "axpy", "Array"},
        {"_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E5Force", "Force", "For"},
        {"_Z99999999999999999999999a", "*a", "a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        require(names_match(cases[i][1], cases[i][0]) && !names_match(cases[i][2], cases[i][0]),
                "%s", cases[i][0]);
    }
}

TEST(the_remedy_for_no_ptx_fits_the_library)
{
    static const char *const cases[][2] = {
        {"_ZN2at6native29vectorized_elementwise_kernelILi2EEEv", "torch.compile"},
        {"at::native::reduce_kernel", "torch.compile"},
        {"sm90_xmma_gemm_f64f64_f64f64_f64_nn_n_tilesize64x64x16", "no remedy"},
        {"nvjet_hsh_128x64_64x8_1x2_h_bz_TNT", "no remedy"},
        {"cupy_multiply__float64_float64_float64", "CUPY_COMPILE_WITH_PTX"},
        {"_ZN3cub6detail6reduce18DeviceReduceKernelIiEEv", "CUPY_ACCELERATORS"},
        {"input_reduce_fusion_1", "XLA_FLAGS"},
        {"_ZN8__main__1kB2v1B4cw51E5ArrayIdE", "numba-cuda"},
        {"_Z9diffusionPd", "code=compute_90"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *remedy = library_ptx_remedy(cases[i][0], 90);
        require(strstr(remedy, cases[i][1]), "%s: %s", cases[i][0], remedy);
    }
}

static bool is_said_to_differ(const char *kernel)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_ptr_array_add(kernels, (char *)kernel);
    g_autofree char *changes = environment_describe_changes(kernels);
    return changes != NULL;
}

TEST(a_setting_is_named_only_where_it_changed_the_kernels)
{
    g_unsetenv("CUPY_ACCELERATORS");
    g_unsetenv("XLA_FLAGS");
    assert_true(is_said_to_differ("cupy_sum") && is_said_to_differ("loop_add_fusion"));
    assert_false(is_said_to_differ("cupy_maximum__float32") || is_said_to_differ("softmax"));
    g_setenv("CUPY_ACCELERATORS", "", TRUE);
    g_setenv("XLA_FLAGS", "--xla_gpu_autotune_level=4", TRUE);
    assert_false(is_said_to_differ("cupy_sum") || is_said_to_differ("loop_add_fusion"));
}

RUN_TESTS(cmocka_unit_test(a_capture_comes_back), cmocka_unit_test(version_1_is_read),
          cmocka_unit_test(a_mangled_field_is_named),
          cmocka_unit_test(addresses_neither_overlap_nor_wrap),
          cmocka_unit_test(a_damaged_file_is_named),
          cmocka_unit_test(a_cut_off_recording_keeps_its_launches),
          cmocka_unit_test(a_recording_must_be_whole),
          cmocka_unit_test(patterns_see_through_mangling),
          cmocka_unit_test(the_remedy_for_no_ptx_fits_the_library),
          cmocka_unit_test(a_setting_is_named_only_where_it_changed_the_kernels))
