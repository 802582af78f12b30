/* The Intercept Layer's captures: made up here, damaged, and real ones where there are any. */
#include <stdio.h>

#include "core/files.h"
#include "replay/recording/intercept.h"
#include "tests/support/check.h"

#define REAL PUBLIC_DATA "/intercept"
#define DUMP(side, argument, buffer)                                                               \
    side "/Enqueue_0007_Kernel_k_Arg_9_Buffer_9_Arg_" #argument "_Buffer_000" #buffer ".bin"
#define FILE_OF(name, text)                                                                        \
    {                                                                                              \
        name, text, sizeof(text) - 1                                                               \
    }

typedef struct {
    const char *name;
    const char *bytes; /* NULL removes it */
    size_t size;
} File;

/* A value, a buffer twice, a pointer further into that, local memory, null, and another buffer. */
static const File whole[] = {
    FILE_OF("kernelName.txt", "k"),          FILE_OF("enqueueNumber.txt", "7\n"),
    FILE_OF("buildOptions.txt", "-DA -w\n"), FILE_OF("worksizes.txt", "64 32 \n8 4 \n0 16 \n"),
    FILE_OF("kernel.cl", "kernel\n\0"),      FILE_OF("Argument0.bin", "\1\0\0\0"),
    FILE_OF("Argument1.bin", "handle_a"),    FILE_OF(DUMP("Pre", 1, 0), "abcdefgh"),
    FILE_OF(DUMP("Post", 1, 0), "ABCDEFGH"), FILE_OF("Argument2.bin", "handle_a"),
    FILE_OF(DUMP("Pre", 2, 0), "abcdefgh"),  FILE_OF(DUMP("Post", 2, 0), "ABCDEFGH"),
    FILE_OF("Argument3.bin", "handle_e"),    FILE_OF("SVM_Arg_Offset_3.txt", "4\n"),
    FILE_OF(DUMP("Pre", 3, 0), "abcdefgh"),  FILE_OF(DUMP("Post", 3, 0), "ABCDEFGH"),
    FILE_OF("Local4.txt", "128\n"),          FILE_OF("Argument5.bin", "\0\0\0\0\0\0\0\0"),
    FILE_OF("SVM_Arg_Offset_5.txt", "0\n"),  FILE_OF("Argument6.bin", "handle_z"),
    FILE_OF(DUMP("Pre", 6, 1), "abcdefgh"),  FILE_OF(DUMP("Post", 6, 1), "ABCDEFGH"),
};

static void put(const char *folder, const File *files, size_t count)
{
    for (const File *file = files; file < files + count; file++) {
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        remove(path);
        require_ok(!file->bytes ||
                   files_write(folder, file->name, file->bytes, file->size, &error));
    }
}

static char *make_launch(const File *changes, size_t count)
{
    char *folder = scratch_folder();
    put(folder, whole, G_N_ELEMENTS(whole));
    put(folder, changes, count);
    return folder;
}

static void require_whole(const char *folder)
{
    static const KernelArgument expected[] = {
        {.kind = ARGUMENT_VALUE},           {.kind = ARGUMENT_MEMORY},
        {.kind = ARGUMENT_MEMORY},          {ARGUMENT_MEMORY, .offset = 4},
        {ARGUMENT_LOCAL, .size = 128},      {.kind = ARGUMENT_NULL},
        {ARGUMENT_MEMORY, .allocation = 1},
    };
    g_autoptr(Capture) capture = NULL;
    require_ok(capture = intercept_read(folder, &error));
    assert_string_equal(capture->kernel, "k");
    assert_string_equal(capture->options, "-DA -w");
    assert_int_equal(capture->number, 7);
    assert_int_equal(g_bytes_get_size(capture->code), strlen("kernel\n"));
    assert_int_equal(capture_threads(capture), 64 * 32);
    assert_int_equal(capture->block[1], 4);
    assert_int_equal(capture->offset[1], 16);
    assert_int_equal(capture->arguments->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < capture->arguments->len; i++) {
        const KernelArgument *passed = &g_array_index(capture->arguments, KernelArgument, i);
        assert_int_equal(passed->kind, expected[i].kind);
        assert_int_equal(passed->allocation, expected[i].allocation);
        assert_int_equal(passed->offset, expected[i].offset);
        assert_int_equal(passed->size, expected[i].size);
    }
    assert_int_equal(capture->allocations->len, 2);
    const Allocation *first = &g_array_index(capture->allocations, Allocation, 0);
    assert_memory_equal(g_bytes_get_data(first->before, NULL), "abcdefgh", 8);
    assert_memory_equal(g_bytes_get_data(first->after, NULL), "ABCDEFGH", 8);
}

TEST(every_kind_of_argument_is_read)
{
    g_autofree char *folder = make_launch(NULL, 0);
    require_whole(folder);
}

TEST(text_may_be_as_windows_saves_it)
{
    static const File changes[] = {
        FILE_OF("kernelName.txt", "\xef\xbb\xbfk\r\n"),
        FILE_OF("buildOptions.txt", "-DA -w\r\n"),
        FILE_OF("worksizes.txt", "\xef\xbb\xbf"
                                 "64\t32 \r\n\r\n8 4 \r\n0 16"),
        FILE_OF("kernel.cl", "\xef\xbb\xbfkernel\n"),
        FILE_OF("Local4.txt", " 128\r\n"),
    };
    g_autofree char *folder = make_launch(changes, G_N_ELEMENTS(changes));
    require_whole(folder);
}

TEST(damage_is_named)
{
    static const struct {
        File change;
        const char *words;
    } cases[] = {
        {{.name = "kernelName.txt"}, "kernelName.txt is missing"},
        {{.name = "kernel.cl"}, "build from source or SPIR-V"},
        {{.name = "Argument0.bin"}, "Argument0.bin is missing"},
        {{.name = "Argument6.bin"}, "Argument6.bin is missing"},
        {{.name = DUMP("Pre", 6, 1)}, "Buffer_0001.bin is missing"},
        {{.name = DUMP("Post", 6, 1)}, "Buffer_0001.bin is missing"},
        {FILE_OF(DUMP("Post", 6, 1), "ABC"), "8 bytes in Pre and 3 in Post"},
        {FILE_OF(DUMP("Pre", 2, 0), "abcdefgX"), "differs from another copy"},
        {FILE_OF("Argument5.bin", "handle_q"), "lack the memory of argument 5"},
        {FILE_OF("Argument0.bin", ""), "Argument0.bin is empty"},
        {FILE_OF("Argument99999999999999999999.bin", "x"), "limit of 4096"},
        {FILE_OF("SVM_Arg_Offset_3.txt", "8"), "points past the 8 bytes"},
        {FILE_OF("SVM_Arg_Offset_3.txt", "-4"), "a whole number"},
        {FILE_OF("Local4.txt", "0"), "a size of 0"},
        {FILE_OF("Local4.txt", "1,024"), "\"1,024\""},
        {FILE_OF("kernelName.txt", "\xff\xfek\0\n\0"), "UTF-16"},
        {FILE_OF("kernelName.txt", ""), "one name"},
        {FILE_OF("kernel.cl", "\0"), "is empty"},
        {FILE_OF("worksizes.txt", "64 32\n8 4\n"), "three lines"},
        {FILE_OF("worksizes.txt", "64 32\n8\n0 0"), "differ in their dimensions"},
        {FILE_OF("worksizes.txt", "1 1 1 1\n1 1 1 1\n0 0 0 0"), "one to three"},
        {FILE_OF("worksizes.txt", "64 32\n8 0\n0 0"), "only some"},
        {FILE_OF("worksizes.txt", "0\n0\n0"), "from 1 to 2^48"},
        {FILE_OF("worksizes.txt", "4294967296 4294967296\n0 0\n0 0"), "from 1 to 2^48"},
        {FILE_OF("Sampler1.txt", "x"), "an image or a sampler"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = make_launch(&cases[i].change, 1);
        assert_true(intercept_is_launch(folder));
        require_fault(intercept_read(folder, &error), FAULT_INPUT, cases[i].words);
    }
}

TEST(launches_are_listed_by_number)
{
    static const File files[] = {
        FILE_OF("Replay/Enqueue_10_a/kernelName.txt", "a"),
        FILE_OF("Replay/Enqueue_9_b/kernelName.txt", "b"),
        FILE_OF("Replay/notes/read.txt", ""),
    };
    g_autofree char *folder = scratch_folder();
    put(folder, files, G_N_ELEMENTS(files));
    g_autoptr(GPtrArray) launches = NULL;
    require_ok(launches = intercept_list(folder, &error));
    assert_int_equal(launches->len, 2);
    require_contains((char *)launches->pdata[0], "Enqueue_9_b");
    assert_false(intercept_is_launch(folder));
}

TEST(real_captures_are_read)
{
    need_public_data();
    g_autoptr(Capture) force = NULL;
    require_ok(force = intercept_read(REAL "/opencl/Replay/Enqueue_0_force", &error));
    assert_int_equal(force->kind, CODE_OPENCL_C);
    assert_int_equal(force->arguments->len, 8);
    assert_int_equal(force->allocations->len, 5);
    assert_int_equal(capture_threads(force), 4096);

    g_autoptr(Capture) usm = NULL;
    require_ok(usm = intercept_read(REAL "/sycl/Replay/Enqueue_4__ZTSZ4mainE3usm", &error));
    assert_int_equal(usm->kind, CODE_SPIRV);
    assert_int_equal(usm->number, 4);
    assert_int_equal(g_bytes_get_size(g_array_index(usm->allocations, Allocation, 1).after), 64);
}

RUN_TESTS(cmocka_unit_test(every_kind_of_argument_is_read),
          cmocka_unit_test(text_may_be_as_windows_saves_it), cmocka_unit_test(damage_is_named),
          cmocka_unit_test(launches_are_listed_by_number), cmocka_unit_test(real_captures_are_read))
