/* Whole modules of PTX, as a running program is given them. No GPU is needed. */
#include "core/text.h"
#include "rewrite/control.h"
#include "rewrite/ptx/assemble.h"
#include "rewrite/ptx/module.h"
#include "rewrite/ptx/ptx.h"
#include "tests/support/check.h"
#include "tests/support/nvcc.h"

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
#define REGISTERS ".reg .f64 %fd<4>; .reg .b64 %rd<4>;"
#define SQUARE REGISTERS "ld.f64 %fd1, [%rd1]; mul.f64 %fd2, %fd1, %fd1; st.f64 [%rd1], %fd2;"

/* `through` calls a pointer that `maker` stored, and `rounds_down` cannot be rewritten in full. */
static const char program[] =
    HEADER ".func shared() {" SQUARE "ret; }\n"
           ".func pointed() {" SQUARE "ret; }\n"
           ".visible .entry first() {" SQUARE "call shared; ret; }\n"
           ".visible .entry second() {" SQUARE "call shared; ret; }\n"
           ".visible .entry rounds_down() {" SQUARE
           "add.rm.f64 %fd3, %fd1, %fd2; st.f64 [%rd1+8], %fd3; ret; }\n"
           ".visible .entry maker() {" REGISTERS "mov.u64 %rd2, pointed; st.u64 [%rd1], %rd2; }\n"
           ".visible .entry through() .maxntid 64 {" REGISTERS
           "ld.u64 %rd2, [%rd1]; shape: .callprototype _ (); call %rd2, (), shape; ret; }\n";

static Rewritten rewrite(const char *text, const char *mode, RewriteOptions options)
{
    g_autoptr(GBytes) code = g_bytes_new(text, strlen(text));
    Rewritten rewritten;
    require_ok(mode_parse(mode, &options.mode, &error) &&
               ptx_rewrite(code, NULL, &options, &rewritten, &error));
    return rewritten;
}

static GBytes *assemble(GBytes *code)
{
    need_program("ptxas");
    GBytes *cubin = NULL;
    require_ok((cubin = ptx_assemble(code, "ptxas", 90, &error)));
    return cubin;
}

static char *item_text(GBytes *code, const char *name)
{
    g_autoptr(PtxModule) module = ptx_read_items(code, NULL);
    const Item *item = g_hash_table_lookup(module->named, name);
    require(item && item->body, "%s is gone", name);
    return g_strdup_printf("%s%.*s", item->head, (int)(item->end - item->body), item->body);
}

TEST(only_the_kernels_that_run_are_rewritten)
{
    static const struct {
        const char *name;
        bool rewritten;
        const char *cap;
    } expected[] = {{"first", true, ".maxnreg 128"},   {"shared", true, NULL},
                    {"second", false, ".maxnreg 64"},  {"rounds_down", false, NULL},
                    {"through", false, ".maxnreg 40"}, {"pointed", true, NULL},
                    {"maker", false, ".maxnreg 64"}};
    const LaunchedKernel kernels[] = {{"first", .largest_block = 400},
                                      {"through", 64, .registers = 34}};
    g_auto(Rewritten) rewritten =
        rewrite(program, "sr", (RewriteOptions){.kernels = kernels, .kernel_count = 2});
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autofree char *text = item_text(rewritten.code, expected[i].name);
        require((strstr(text, "%fpmap") != NULL) == expected[i].rewritten &&
                    (expected[i].cap ? strstr(text, expected[i].cap) != NULL
                                     : !strstr(text, ".maxnreg")),
                "%.200s", text);
    }
    assert_int_equal(json_object_size(rewritten.kernels), 2);
    assert_int_equal(json_array_size(rewritten.sites), 3);
    g_bytes_unref(assemble(rewritten.code));

    g_autoptr(GBytes) code = g_bytes_new_static(program, strlen(program));
    const RewriteOptions absent = {.kernels = &(LaunchedKernel){.name = "shared"},
                                   .kernel_count = 1};
    Rewritten none;
    require_fault(ptx_rewrite(code, NULL, &absent, &none, &error), FAULT_INPUT, "no kernel shared");
}

TEST(each_kernel_has_the_summary_of_what_it_reaches)
{
    g_auto(Rewritten) rewritten = rewrite(program, "f32", (RewriteOptions){0});
    g_autofree char *second = record_line(json_object_get(rewritten.kernels, "second"));
    g_autofree char *through = record_line(json_object_get(rewritten.kernels, "through"));
    g_autofree char *partly = record_line(json_object_get(rewritten.kernels, "rounds_down"));
    assert_string_equal(second, "{\"instructions\":2,\"rewritten\":2,\"uninstrumented\":[],"
                                "\"functions\":[\"second\",\"shared\"]}\n");
    require_contains(through, "\"functions\":[\"pointed\"]");
    require_contains(partly, "\"unemulated\":true");
    require_near(record_number(rewritten.summary, "rewritten"), 5, 0);
}

TEST(a_site_has_its_callers)
{
    g_auto(Rewritten) rewritten = rewrite(
        HEADER ".entry k() {\n.loc 1 17 3\n"
               ".loc 2 8 5, function_name $a, inlined_at 1 17 3\n"
               ".loc 2 40 9, function_name $b, inlined_at 2 8 5\nadd.f64 %fd1, %fd2, %fd3;\n"
               ".loc 1 19 3\n.loc 2 8 5, function_name $a, inlined_at 1 19 3\n"
               ".loc 3 900 1, function_name $b, inlined_at 2 8 5\n"
               ".loc 3 700 1, function_name $b, inlined_at 3 900 1\nmul.f64 %fd1, %fd2, %fd3; }\n"
               ".file 1 \"main.cu\"\n.file 2 \"/cuda/include/reduce.h\"\n"
               ".file 3 \"/usr/local/cuda/bin/../targets/x86_64-linux/include/cub/cub.cuh\"\n"
               ".section .debug_str {\n$a:\n.b8 115,117\n.b8 109,0\n$b:\n.b8 97,100,100,0\n}\n",
        "f32", (RewriteOptions){0});
    g_autofree char *first = record_line(json_array_get(rewritten.sites, 0));
    g_autofree char *second = record_line(json_array_get(rewritten.sites, 1));
    require_contains(first, "reduce.h\",\"line\":40,\"inlined\":\"add\",\"callers\":[{\"file\":"
                            "\"/cuda/include/reduce.h\",\"line\":8,\"inlined\":\"sum\"},"
                            "{\"file\":\"main.cu\",\"line\":17}]");
    require_contains(second, "reduce.h\",\"line\":8,\"inlined\":\"sum\",\"callers\":[{\"file\":"
                             "\"main.cu\",\"line\":19}]");
}

/* The truth is what ptxas makes of the same values in the initializer. */
TEST(the_control_block_is_set_in_the_cubin)
{
    static const char *const modes[] = {"ieee", "sr"};
    static const uint32_t words[100] = {7, 0xfedcba98, 0, 0, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_auto(Rewritten) rewritten = rewrite(program, modes[i], (RewriteOptions){.quick = true});
        g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(rewritten.code, NULL),
                                                   (gssize)g_bytes_get_size(rewritten.code));
        assert_int_equal(g_string_replace(text, "= {0}", "= {7, 0xfedcba98, 0, 0, 1}", 0), 1);
        g_autoptr(GBytes) edited = g_bytes_new(text->str, text->len);
        g_autoptr(GBytes) expected = assemble(edited);
        g_autoptr(GBytes) cubin = assemble(rewritten.code);
        g_autoptr(GBytes) set = NULL;
        require_ok((set = ptx_set_control(cubin, words, rewritten.control_words, &error)));
        assert_true(g_bytes_equal(set, expected));
        assert_in_range(g_bytes_get_size(cubin), 1, 100000);
        require_fault(ptx_set_control(cubin, words, 100, &error), FAULT_RUN, "and not 100");
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(cubin, 0, g_bytes_get_size(cubin) / 2);
        require_fault(ptx_set_control(cut, words, 2, &error), FAULT_RUN, "no initial values");
    }
}

TEST(ptx_from_a_later_compiler_for_one_architecture_assembles)
{
    static const char text[] = ".version 9.9\n.target sm_90a, debug\n.address_size 64\n"
                               ".entry k() { wgmma.fence.sync.aligned; ret; }\n";
    g_auto(Rewritten) rewritten = rewrite(text, "f32", (RewriteOptions){0});
    g_bytes_unref(assemble(rewritten.code));
    require_fault(ptx_assemble(rewritten.code, "ptxas", 80, &error), FAULT_RUN, "ptxas failed");
}

static char *text_of(GBytes *code)
{
    return g_strndup(g_bytes_get_data(code, NULL), g_bytes_get_size(code));
}

TEST(what_a_build_for_debugging_kept_apart_is_not_fused)
{
    g_auto(Rewritten) rewritten = rewrite(".version 8.0\n.target sm_90, debug\n"
                                          ".entry k() { @%p mul.ftz.f32 %f1, %f2, %f3; }",
                                          "f32", (RewriteOptions){0});
    g_autofree char *text = text_of(rewritten.code);
    require_contains(text, "@%p mul.rn.ftz.f32");
}

TEST(the_librarys_pow_is_one_operation_at_its_callers_line)
{
    g_auto(Rewritten) rewritten =
        rewrite(HEADER ".func (.param .b64 r) __internal_accurate_pow() {" SQUARE "ret; }\n"
                       ".entry k() {" REGISTERS "\n.loc 1 4 0\n{ .param .b64 r;"
                       "call.uni (r), __internal_accurate_pow, (); ld.param.b64 %fd1, [r]; }"
                       "st.f64 [%rd1], %fd1; }\n.file 1 \"main.cu\"\n",
                "sr", (RewriteOptions){.quick = true});
    g_autofree char *library = item_text(rewritten.code, "__internal_accurate_pow");
    g_autofree char *summary = record_line(rewritten.summary);
    require_lacks(library, "fpmap");
    require_contains(summary, "\"rewritten\":1,\"uninstrumented\":[]");
    require_near(record_number(json_array_get(rewritten.sites, 0), "line"), 4, 0);
    g_bytes_unref(assemble(rewritten.code));
}

TEST(curands_integers_keep_their_doubles_and_nextafter_is_not_emulated)
{
    g_autoptr(GBytes) code = nvcc_ptx("tests/rewrite/generator.cu", "sm_90", "-lineinfo");
    g_autofree char *text = text_of(code);
    g_auto(Rewritten) rewritten = rewrite(text, "f32", (RewriteOptions){0});
    g_autofree char *narrow = record_line(json_object_get(rewritten.kernels, "float_neighbour"));
    g_autofree char *neighbour = record_line(json_object_get(rewritten.kernels, "neighbour"));
    require_near(record_number(json_object_get(rewritten.kernels, "seed"), "rewritten"), 0, 0);
    require_near(record_number(json_object_get(rewritten.kernels, "draw"), "rewritten"), 2, 0);
    require_contains(neighbour, "\"unemulated\":true");
    require_lacks(narrow, "unemulated");
}

TEST(a_copy_is_rounded_unless_it_is_spared)
{
    static const char text[] =
        HEADER ".entry copy() {" REGISTERS "ld.f64 %fd1, [%rd1]; st.f64 [%rd2], %fd1; }"
               ".entry convert() {" REGISTERS "cvt.rn.f64.s64 %fd1, %rd1; st.f64 [%rd2], %fd1; }";
    for (int spares = 0; spares <= 1; spares++) {
        g_auto(Rewritten) rewritten =
            rewrite(text, "f32", (RewriteOptions){.spares_copies = spares});
        const json_t *copy = json_object_get(rewritten.kernels, "copy");
        const json_t *convert = json_object_get(rewritten.kernels, "convert");
        require_near(record_number(copy, "rewritten"), !spares, 0);
        assert_int_equal(record_flag(copy, "rounds_copies"), !spares);
        require_near(record_number(convert, "rewritten"), 1, 0);
        assert_false(record_flag(convert, "rounds_copies"));
        g_bytes_unref(assemble(rewritten.code));
    }
}

TEST(a_kernel_has_atomics_only_if_the_mode_changes_them)
{
    static const char text[] = HEADER ".entry wide() {" SQUARE "red.add.f64 [%rd1], %fd2; }"
                                      ".entry narrow() {" SQUARE "red.add.f32 [%rd1], %f2; }";
    g_auto(Rewritten) rewritten = rewrite(text, "f32", (RewriteOptions){0});
    assert_true(record_flag(json_object_get(rewritten.kernels, "wide"), "has_atomics"));
    assert_false(record_flag(json_object_get(rewritten.kernels, "narrow"), "has_atomics"));
}

TEST(the_common_modes_never_raise_the_alarm)
{
    static const char *const modes[] = {"f32", "sr", "f32+sr", "f16", "bf16"};
    static const char text[] = HEADER ".entry k() {" SQUARE "add.f32 %f1, %f2, %f3; }";
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(modes); i++) {
        g_auto(Rewritten) rewritten =
            rewrite(text, modes[i / 2], (RewriteOptions){.quick = true, .masked = i % 2});
        assert_int_equal(rewritten.may_alarm, g_str_equal(modes[i / 2], "bf16") && i % 2 == 0);
    }
}

TEST(a_long_kernels_sites_share_a_few_functions)
{
    g_autoptr(GString) text = g_string_new(HEADER ".entry k() {" SQUARE);
    for (int i = 0; i < 400; i++) {
        g_string_append(text, "fma.rn.f64 %fd2, %fd2, %fd1, %fd2;");
    }
    g_string_append(text, "st.f64 [%rd1], %fd2; }");
    g_auto(Rewritten) rewritten = rewrite(text->str, "mca", (RewriteOptions){0});
    g_autofree char *code = text_of(rewritten.code);
    assert_int_equal(count_occurrences(code, "\tcall "), 401);
    assert_in_range(count_occurrences(code, ".func "), 1, 3);
    g_bytes_unref(assemble(rewritten.code));
}

/* Each has a private table, a weak function and a file 1, and needs something from the other. */
static const char *const objects[] = {
    HEADER ".extern .func far();\n.extern .global .f64 gain;\n.extern .func free(.param .b64 p);\n"
           ".extern .func never_called();\n"
           ".global .u32 table[1] = {1};\n.visible .global .u64 where = generic(gain);\n"
           ".weak .func both() { ret; }\n"
           ".visible .entry k() .maxntid 32 {" REGISTERS "\n.loc 1 5 0\n"
           "mov.u64 %rd1, table; add.f64 %fd1, %fd1, %fd1; call far; call both; }\n"
           ".file 1 \"table.cu\"\n",
    ".version 8.1\n.target sm_90\n.address_size 64\n"
    ".global .u32 table[1] = {2};\n.visible .global .f64 gain;\n.weak .func both() { ret; }\n"
    ".visible .func far() {" REGISTERS "\n.loc 1 9 0\n"
    ".loc 1 7 0, function_name $L__info_string0, inlined_at 1 9 0\n"
    "mov.u64 %rd1, table; add.f64 %fd1, %fd1, %fd1; call both; ret; }\n.file 1 \"table 2.cu\"\n"
    ".section .debug_str {\n$L__info_string0:\n.b8 102,0\n}\n",
    HEADER ".extern .func __cudaCDP2LaunchDeviceV2();\n"
           ".visible .entry parent() { call __cudaCDP2LaunchDeviceV2; }",
};

static GBytes *link_objects(const char *indices, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (; *indices; indices++) {
        const char *text = objects[*indices - '0'];
        g_ptr_array_add(texts, g_bytes_new_static(text, strlen(text)));
    }
    return ptx_link((GBytes **)texts->pdata, texts->len, error);
}

TEST(objects_are_linked_into_one_module)
{
    g_autoptr(GBytes) linked = NULL;
    require_ok((linked = link_objects("01", &error)));
    g_autofree char *text = text_of(linked);
    g_autofree char *far = item_text(linked, "far");
    require_contains(text, ".version 8.1");
    require_contains(text, "table$1[1] = {2}");
    require_contains(far, "table$1;");
    g_auto(Rewritten) rewritten = rewrite(text, "f32", (RewriteOptions){0});
    g_autofree char *second = record_line(json_array_get(rewritten.sites, 1));
    assert_string_equal(record_text(json_array_get(rewritten.sites, 0), "file"), "table.cu");
    require_contains(second, "\"table 2.cu\",\"line\":7,\"inlined\":\"f\",\"callers\":"
                             "[{\"file\":\"table 2.cu\",\"line\":9}]");
    require_near(record_number(json_object_get(rewritten.kernels, "k"), "rewritten"), 2, 0);
    g_bytes_unref(assemble(rewritten.code));

    require_fault(link_objects("0", &error), FAULT_INPUT, "uses gain, which no object");
    require_fault(link_objects("011", &error), FAULT_INPUT, "two objects of the PTX define gain");
    require_fault(link_objects("012", &error), FAULT_INPUT, "as to launch others");
}

RUN_TESTS(cmocka_unit_test(a_kernel_has_atomics_only_if_the_mode_changes_them),
          cmocka_unit_test(curands_integers_keep_their_doubles_and_nextafter_is_not_emulated),
          cmocka_unit_test(a_copy_is_rounded_unless_it_is_spared),
          cmocka_unit_test(the_librarys_pow_is_one_operation_at_its_callers_line),
          cmocka_unit_test(what_a_build_for_debugging_kept_apart_is_not_fused),
          cmocka_unit_test(the_common_modes_never_raise_the_alarm),
          cmocka_unit_test(a_long_kernels_sites_share_a_few_functions),
          cmocka_unit_test(objects_are_linked_into_one_module),
          cmocka_unit_test(only_the_kernels_that_run_are_rewritten),
          cmocka_unit_test(each_kernel_has_the_summary_of_what_it_reaches),
          cmocka_unit_test(a_site_has_its_callers),
          cmocka_unit_test(the_control_block_is_set_in_the_cubin),
          cmocka_unit_test(ptx_from_a_later_compiler_for_one_architecture_assembles))
