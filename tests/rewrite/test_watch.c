/* Traced code, as far as tools can judge it without a GPU. tests/replay/test_nan*.sh run it. */
#include "core/files.h"
#include "rewrite/ptx/assemble.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/watch.h"
#include "tests/support/check.h"
#include "tests/support/nvcc.h"
#include "tests/support/spirv_rig.h"

/* The module's names are among those that the recorder uses for its registers and labels. */
static Rewritten trace(const char *body, const char *mode)
{
    g_autofree char *text = g_strconcat(
        ".version 8.1\n.target sm_90\n.address_size 64\n.global .u32 count;\n.global .u32 done;\n"
        ".visible .entry late(.param .u64 at)\n{\n.reg .u64 %rd;\n.reg .f32 %f<12>;\n"
        ".reg .b32 %r<6>;\n.reg .b16 %h<3>;\n.reg .pred %p;\nld.param.u64 %rd, [at];\n"
        "ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%rd];\n",
        body, "\nret;\n}\n", NULL);
    g_autoptr(GBytes) code = g_bytes_new(text, strlen(text));
    RewriteOptions options = {.traced = true};
    Rewritten rewritten;
    require_ok(mode_parse(mode, &options.mode, &error) &&
               ptx_rewrite(code, NULL, &options, &rewritten, &error));
    return rewritten;
}

static void check_formulas(const Rewritten *rewritten, const char *expected)
{
    g_autoptr(GString) formulas = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rewritten->sites); i++) {
        g_string_append_printf(formulas, "%s; ",
                               record_text(json_array_get(rewritten->sites, i), "formula"));
    }
    assert_string_equal(formulas->str, expected);
    assert_int_equal(rewritten->control_words, WATCH_SITES + json_array_size(rewritten->sites));
}

/* In the kernel itself. */
static guint count_in(const Rewritten *rewritten, const char *word)
{
    g_autofree char *text =
        g_strndup(g_bytes_get_data(rewritten->code, NULL), g_bytes_get_size(rewritten->code));
    g_auto(GStrv) parts = g_strsplit(strstr(text, ".entry"), word, -1);
    return g_strv_length(parts) - 1;
}

static guint count_unwatched(const Rewritten *rewritten)
{
    const json_t *left = json_object_get(rewritten->summary, "uninstrumented");
    guint count = 0;
    for (size_t i = 0; i < json_array_size(left); i++) {
        count += record_has(json_array_get(left, i), "reason", LEFT_UNWATCHED);
    }
    return count;
}

TEST(a_chain_is_tested_only_where_an_infinity_could_vanish)
{
    g_auto(Rewritten) rewritten =
        trace("add.f32 %f4, %f0, %f1; fma.rn.f32 %f5, %f4, %f2, 0f40000000;"
              "neg.f32 %f6, %f5; sqrt.rn.f32 %f7, %f6; div.rn.f32 %f8, %f3, %f7;"
              "st.global.f32 [%rd], %f8;",
              "ieee");
    check_formulas(&rewritten, "$0 + $1; $0 * $1 + 2; sqrt($0); $0 / $1; ");
    assert_int_equal(count_in(&rewritten, "fma.rn.f32 %fpmap_limit"), 1);
    assert_int_equal(count_in(&rewritten, "setp.geu"), 1);
    assert_int_equal(count_in(&rewritten, "call "), 1);
}

TEST(a_product_stays_beside_the_sum_that_it_is_fused_into)
{
    g_auto(Rewritten) parted =
        trace("mul.f32 %f4, %f0, %f1; add.f32 %f5, %f2, %f3; st.global.f32 [%rd], %f5;"
              "sub.f32 %f6, %f4, %f2; st.global.f32 [%rd+4], %f6;",
              "ieee");
    check_formulas(&parted, "$0 + $1; $0 * $1 - $2; ");
    assert_int_equal(count_in(&parted, "mul.f32 %f4"), 2);

    /* ptxas does not fuse across a division, so the watch must not bring the two together. */
    g_auto(Rewritten) unfused =
        trace("mul.f32 %f4, %f0, %f1; div.rn.f32 %f5, %f2, %f3; st.global.f32 [%rd], %f5;"
              "sub.f32 %f6, %f4, %f2; st.global.f32 [%rd+4], %f6;",
              "ieee");
    check_formulas(&unfused, "$0 * $1; $0 / $1; $0 - $1; ");
    assert_int_equal(count_in(&unfused, "mul.f32 %f4"), 1);
}

#define ODDITIES                                                                                   \
    "setp.eq.f32 %p, %f0, 0f00000000; selp.f32 %f4, 0fFF800000, %f1, %p;"                          \
    "{ .reg .f32 %f4; .reg .b16 h; @%p ex2.approx.f32 %f4, %f2; cvt.rn.f16.f32 h, %f4; mov.b16 "   \
    "%h0, h; }"                                                                                    \
    "cvt.rn.bf16x2.f32 %r0, %f4, %f3; fma.rn.bf16x2 %r1, %r0, %r0, %r0; add.sat.f32 %f5, %f4, "    \
    "%f4;"                                                                                         \
    "@%p red.global.add.noftz.f16 [%rd], %h0; red.global.add.v2.f32 [%rd], {%f4, %f5};"            \
    "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r2, %r3}, {%r0, %r1}, {%r0}, {%r0, %r1};"  \
    "st.global.v2.b32 [%rd], {%r2, %r3};"

TEST(constants_halves_and_atomics_are_watched_and_tensor_cores_are_said_not_to_be)
{
    g_auto(Rewritten) rewritten = trace(ODDITIES, "ieee");
    check_formulas(
        &rewritten,
        "a constant chosen for $0; exp2($0); f16($0); bf16($0); $0 * $1 + $2; $0 + $1; ");
    assert_int_equal(count_unwatched(&rewritten), 2);
}

static void assemble(const Rewritten *rewritten)
{
    g_autofree char *ptxas = files_find_tool("ptxas", "", NULL);
    g_autoptr(GBytes) cubin = NULL;
    require_ok((cubin = ptx_assemble(rewritten->code, ptxas, 90, &error)));
}

TEST(ptxas_takes_it_also_on_top_of_a_mode)
{
    g_autoptr(GBytes) code = nvcc_ptx("tests/rewrite/zoo.cu", "sm_90", "-O3");
    g_auto(Rewritten) zoo = {0};
    require_ok(ptx_rewrite(code, NULL, &(RewriteOptions){.traced = true}, &zoo, &error));
    assemble(&zoo);
    g_auto(Rewritten) plain = trace(ODDITIES, "ieee");
    g_auto(Rewritten) noisy = trace(ODDITIES, "f16+sr");
    assemble(&plain);
    assemble(&noisy);
}

TEST(traced_spirv_is_valid_and_keeps_a_conversions_rounding)
{
    g_autoptr(GBytes) code =
        spirv_rig_compile("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                          "kernel void k(global double4 *x, global half *h) {\n"
                          "  h[0] = convert_half_rtz(x[0].x) / h[1];\n"
                          "  x[1] = dot(x[0], x[2]) / x[3];\n"
                          "  vstore_half((float)x[4].x, 2, h);\n"
                          "}\n",
                          "");
    g_auto(Rewritten) noisy =
        spirv_rig_rewrite(code, NULL, "f32+sr", (RewriteOptions){.traced = true});
    g_auto(Rewritten) plain =
        spirv_rig_rewrite(code, NULL, "ieee", (RewriteOptions){.traced = true});
    check_formulas(&plain, "f16($0); $0 / $1; OpDot({$0, ...}, {$1, ...}); $0 / $1; f32($0); ");
    assert_int_equal(count_unwatched(&plain), 1);
    g_autofree char *text = spirv_rig_disassemble(plain.code);
    assert_true(g_regex_match_simple(
        "OpDecorate (%\\w+) FPRoundingMode RTZ.*\\1 = OpFConvert %half", text, G_REGEX_DOTALL, 0));
    assert_null(strstr(text, "ContractionOff"));
}

RUN_TESTS(
    cmocka_unit_test(a_chain_is_tested_only_where_an_infinity_could_vanish),
    cmocka_unit_test(a_product_stays_beside_the_sum_that_it_is_fused_into),
    cmocka_unit_test(constants_halves_and_atomics_are_watched_and_tensor_cores_are_said_not_to_be),
    cmocka_unit_test(ptxas_takes_it_also_on_top_of_a_mode),
    cmocka_unit_test(traced_spirv_is_valid_and_keeps_a_conversions_rounding))
