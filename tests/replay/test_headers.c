/* OpenCL C with its headers pasted in, against what the C preprocessor makes of the original. */
#include "core/command.h"
#include "core/files.h"
#include "replay/opencl/headers.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"

static const char *const files[][2] = {
    {"kernel.cl", "/* a comment\n#include \"commented.h\"\n*/\n"
                  "#include \"once.h\" /* and again,\n   in vain */\n"
                  "  #  include <once.h>\n"
                  "first __LINE__\n"
                  "#ifdef ABSENT\n#include \"absent.h\"\n#include \"commented.h\"\n#else\n"
                  "second __LINE__\n#endif\n"
                  "#include \"inner/guarded.h\"\n"
                  "third __LINE__"},
    {"include/commented.h", "/* never */ never\n"},
    {"include/once.h", "#pragma once\nonce __LINE__"},
    {"include/inner/guarded.h",
     "#ifndef GUARD\r\n#define GUARD\r\n#include \"beside.h\"\r\nguarded __LINE__\r\n#endif\r\n"},
    {"include/inner/beside.h", "#include \"guarded.h\"\nbeside __LINE__\n"},
};

static char *preprocess(const char *folder, const char *file, const char *option)
{
    char *output = NULL;
    require_ok(
        command_run(WORDS("cc", "-E", "-P", "-x", "c", file, option), folder, &output, &error));
    return g_strstrip(output);
}

TEST(pasted_headers_mean_the_same_and_keep_their_lines)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *inner = g_build_filename(folder, "include", "inner", NULL);
    assert_int_equal(g_mkdir_with_parents(inner, 0777), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        require_ok(files_write(folder, files[i][0], files[i][1], strlen(files[i][1]), &error));
    }
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *options = g_strdup_printf("-DX=1 -I %s/include", quoted);
    g_autoptr(GBytes) source = g_bytes_new(files[0][1], strlen(files[0][1]));
    g_autoptr(GBytes) pasted = headers_inline(source, options);
    require_ok(files_write(folder, "pasted.cl", g_bytes_get_data(pasted, NULL),
                           g_bytes_get_size(pasted), &error));
    g_autofree char *expected = preprocess(folder, "kernel.cl", "-Iinclude");
    g_autofree char *got = preprocess(folder, "pasted.cl", NULL);
    require_contains(expected, "beside 2");
    assert_string_equal(got, expected);

    g_autofree char *before = headers_first(source);
    g_autofree char *after = headers_first(pasted);
    assert_string_equal(before, "\"once.h\"");
    assert_string_equal(after, "\"absent.h\"");
}

RUN_TESTS(cmocka_unit_test(pasted_headers_mean_the_same_and_keep_their_lines))
