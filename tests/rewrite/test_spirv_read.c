/* What fpmap reads in SPIR-V, what it writes, and what it makes of damage. */
#include "core/random.h"
#include "rewrite/spirv/opcodes.h"
#include "tests/support/check.h"
#include "tests/support/spirv_rig.h"

static const char tracing[] =
    "typedef struct { char flag; float3 shift; global double *unused, *out; } Job;\n"
    "__attribute__((noinline)) global short *next(global short *p) { return p + 1; }\n"
    "void put(Job job, int i) { job.out[i] = job.shift.x; }\n"
    "kernel void k(int n, global float4 *a, global float4 *b, Job job, global short *shorts,\n"
    "              global int *count, global half *halves, local float *tile, global long *links) "
    "{\n"
    "  (n ? a : b)[n] = 1;\n"
    "  put(job, n);\n"
    "  for (global short *p = shorts; *p; p = next(p)) *p = n;\n"
    "  atomic_inc(count);\n"
    "  vstore_half(tile[0], n, halves);\n"
    "  tile[n] = 2;\n"
    "  *(global float *)links[n] = 3;\n"
    "}\n";

static Usage usage_of(GBytes *code, const char *kernel)
{
    Usage usage;
    usage_init(&usage);
    require_ok(spirv_usage(code, kernel, &usage, &error));
    return usage;
}

static const Origin *origin_of(Usage *usage, int argument, size_t offset)
{
    const guint index = usage_origin(usage, argument, offset, NULL);
    return &g_array_index(usage->origins, Origin, index);
}

static void check_stores(Usage *usage, int argument, size_t offset, const Format *stored)
{
    const Origin *origin = origin_of(usage, argument, offset);
    assert_int_equal(origin->untyped_stores, 0);
    for (FormatId id = 0; id < FORMAT_COUNT; id++) {
        require((origin->stores[id] > 0) == (&format_table[id] == stored),
                "argument %d has %u stores of %s", argument, origin->stores[id],
                format_table[id].name);
    }
}

static void check_tracing(const char *options)
{
    g_autoptr(GBytes) code = spirv_rig_compile(tracing, options);
    g_auto(Usage) usage = usage_of(code, "k");
    const UsedParameter *parameters = &g_array_index(usage.parameters, UsedParameter, 0);
    assert_int_equal(usage.parameters->len, 9);
    assert_string_equal(parameters[3].name, "job");
    assert_int_equal(parameters[0].size, 4);
    assert_int_equal(parameters[1].size, 0);
    assert_int_equal(parameters[3].size, 48);
    check_stores(&usage, 1, 0, TYPE(F32));
    check_stores(&usage, 2, 0, TYPE(F32));
    check_stores(&usage, 3, 32, NULL);
    check_stores(&usage, 3, 40, TYPE(F64));
    check_stores(&usage, 4, 0, TYPE(I16));
    check_stores(&usage, 5, 0, TYPE(I32));
    check_stores(&usage, 6, 0, TYPE(F16));
    check_stores(&usage, 7, 0, NULL);
    check_stores(&usage, 8, 0, NULL);
    check_stores(&usage, -1, 0, TYPE(F32));
    assert_true(usage.has_atomics && !usage.has_sub_groups && !usage.obstacle);
}

TEST(stores_are_traced_to_parameters)
{
    check_tracing("");
}

TEST(stores_are_traced_through_private_variables)
{
    check_tracing("-cl-opt-disable");
}

TEST(what_cannot_be_replayed_is_an_obstacle_only_where_it_is_reached)
{
    g_autoptr(GBytes) code = spirv_rig_compile(
        "global float scale[2] = {2, 3};\n"
        "global int calls[2];\n"
        "kernel void bump(void) { calls[1]++; }\n"
        "kernel void count(global int *x) { *x = calls[*x]; }\n"
        "kernel void look(read_only image1d_t image, global float4 *x) { *x = read_imagef(image, "
        "0); }\n"
        "kernel void drain(read_only pipe int in, global int *x) { read_pipe(in, x); }\n"
        "kernel void lanes(global uint *x) { *x = get_sub_group_size(); }\n"
        "kernel void plain(global float *x) { *x = work_group_reduce_add(scale[(int)*x]); }\n",
        "");
    static const char *const obstacles[][2] = {
        {"count", "variable calls"}, {"look", "images"}, {"drain", "pipes"}};
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        g_auto(Usage) usage = usage_of(code, obstacles[i][0]);
        require(usage.obstacle, "%s has no obstacle", obstacles[i][0]);
        require_contains(usage.obstacle, obstacles[i][1]);
    }
    g_auto(Usage) lanes = usage_of(code, "lanes");
    g_auto(Usage) plain = usage_of(code, "plain");
    assert_true(lanes.has_sub_groups);
    assert_true(!plain.obstacle && !plain.has_sub_groups && !plain.has_atomics);
    assert_ptr_equal(origin_of(&plain, 0, 0)->declared, TYPE(F32));
}

static char *list_fields(const json_t *entries, const char *field)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        g_string_append_printf(list, "%s:%g %s; ", record_text(entry, "instruction"),
                               record_number(entry, "line"), record_text(entry, field));
    }
    return g_string_free(list, FALSE);
}

TEST(sites_have_their_lines_and_the_rest_is_listed)
{
    g_autoptr(GBytes) code =
        spirv_rig_compile("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                          "float elsewhere(float);\n"
                          "kernel void other(global float *x) { x[0] /= x[1]; }\n"
                          "kernel void k(global float *x, global double *y, global half *z) {\n"
                          "  x[0] = fmax(floor(x[1]), -x[2]) * x[3];\n"
                          "  x[1] = exp(y[0]);\n"
                          "  x[2] = convert_float_rtz(y[1]);\n"
                          "  z[0] += z[1];\n"
                          "  x[3] = elsewhere(x[4]);\n"
                          "}\n",
                          "");
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", "bf16", (RewriteOptions){0});
    g_autofree char *sites = list_fields(rewritten.sites, "type");
    g_autofree char *left =
        list_fields(json_object_get(rewritten.summary, "uninstrumented"), "reason");
    assert_string_equal(sites,
                        "floor:5 f32; OpFMul:5 f32; exp:6 f64; OpFConvert:6 f64; OpStore:9 f32; ");
    assert_string_equal(left, "OpFConvert:7 an explicit rounding mode; OpFAdd:8 half precision; "
                              "elsewhere:9 a function that is not in the module; ");
    require_contains(record_text(json_array_get(rewritten.sites, 0), "file"), "kernel.cl");
    assert_string_equal(record_text(json_array_get(rewritten.sites, 0), "function"), "k");
}

/* What clang does not write, and a kernel that lacks all that steps need. */
static const char unusual[] =
    "OpCapability Addresses OpCapability Kernel OpCapability SubgroupDispatch\n"
    "OpExtension \"SPV_KHR_non_semantic_info\"\n"
    "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
    "OpMemoryModel Physical64 OpenCL\n"
    "OpEntryPoint Kernel %k \"k\"\n"
    "OpExecutionMode %k SubgroupSize 8\n"
    "%name = OpString \"two\nlines.cpp\"\n"
    "OpDecorate %loose FPFastMathMode Fast\n"
    "%loose = OpDecorationGroup\n"
    "OpGroupDecorate %loose %scaled %rest\n"
    "%void = OpTypeVoid %uint = OpTypeInt 32 0 %float = OpTypeFloat 32\n"
    "%pair = OpTypeVector %float 2 %pointer = OpTypePointer CrossWorkgroup %pair\n"
    "%takes = OpTypeFunction %void %pointer %gives = OpTypeFunction %pair %pair\n"
    "%three = OpConstant %float 3 %line = OpConstant %uint 12\n"
    "%threes = OpConstantComposite %pair %three %three\n"
    "%source = OpExtInst %void %debug DebugSource %name\n"
    "%f = OpFunction %pair Const %gives %a = OpFunctionParameter %pair %1 = OpLabel\n"
    "%2 = OpExtInst %void %debug DebugLine %source %line %line %line %line\n"
    "%scaled = OpVectorTimesScalar %pair %a %three\n"
    "%rest = OpFMod %pair %scaled %threes\n"
    "OpReturnValue %rest OpFunctionEnd\n"
    "%k = OpFunction %void None %takes %x = OpFunctionParameter %pointer %3 = OpLabel\n"
    "%old = OpLoad %pair %x %new = OpFunctionCall %pair %f %old\n"
    "OpStore %x %new OpReturn OpFunctionEnd\n";

TEST(rewritten_code_promises_only_what_still_holds)
{
    g_autoptr(GBytes) code = spirv_rig_assemble(unusual);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(
        code, "k", "f16+sr", (RewriteOptions){.masked = true, .watched = true, .sub_group = 16});
    g_autofree char *sites = list_fields(rewritten.sites, "file");
    assert_string_equal(
        sites, "OpVectorTimesScalar:12 two lines.cpp; OpFMod:12 two lines.cpp; OpStore:nan ; ");
    g_autofree char *text = spirv_rig_disassemble(rewritten.code);
    require_contains(text, "ContractionOff");
    require_contains(text, "SubgroupSize 16");
    require_contains(text, "OpFMod %float");
    require_lacks(text, "SubgroupSize 8");
    require_lacks(text, "FPFastMathMode");
    require_lacks(text, " Const ");

    /* From version 1.4 on, spirv-val wants each entry point to list the control block. */
    g_auto(Rewritten) whole =
        spirv_rig_rewrite(code, NULL, "f16+sr", (RewriteOptions){.watched = true});
    g_autofree char *kernels = spirv_rig_disassemble(whole.code);
    assert_int_equal(count_occurrences(kernels, "OpEntryPoint"), 3);
}

TEST(a_kernel_that_rounds_toward_zero_is_left_and_listed)
{
    spirv_rig_need_tools();
    g_autoptr(GString) text = g_string_new(unusual);
    g_string_replace(text, "SubgroupSize 8", "RoundingModeRTZ 32", 1);
    g_string_replace(text, "OpCapability SubgroupDispatch",
                     "OpCapability RoundingModeRTZ OpExtension \"SPV_KHR_float_controls\"", 1);
    g_autoptr(GBytes) code = spirv_rig_assemble(text->str);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", "f16", (RewriteOptions){0});
    g_autofree char *left =
        list_fields(json_object_get(rewritten.summary, "uninstrumented"), "reason");
    assert_int_equal(json_array_size(rewritten.sites), 0);
    assert_int_equal(count_occurrences(left, "a rounding mode for the whole kernel"), 3);
}

TEST(kernels_that_flush_differently_cannot_be_rewritten_together)
{
    spirv_rig_need_tools();
    g_autoptr(GString) text = g_string_new(unusual);
    g_string_replace(text, "OpExecutionMode %k SubgroupSize 8",
                     "OpEntryPoint Kernel %j \"j\" OpExecutionMode %k DenormFlushToZero 32", 1);
    g_string_append(text, "%j = OpFunction %void None %takes %y = OpFunctionParameter %pointer\n"
                          "%9 = OpLabel OpReturn OpFunctionEnd\n");
    g_autoptr(GBytes) code = spirv_rig_assemble(text->str);
    g_auto(Rewritten) rewritten = {0};
    require_fault(spirv_rewrite(code, NULL, &(RewriteOptions){0}, &rewritten, &error), FAULT_INPUT,
                  "flush subnormals");
    require_ok(spirv_rewrite(code, "k", &(RewriteOptions){0}, &rewritten, &error));
}

TEST(ieee_only_pins_and_either_byte_order_will_do)
{
    g_autoptr(GBytes) code = spirv_rig_assemble(unusual);
    g_auto(Rewritten) rewritten =
        spirv_rig_rewrite(code, "k", "ieee", (RewriteOptions){.sub_group = 4});
    g_autofree char *text = spirv_rig_disassemble(rewritten.code);
    assert_int_equal(rewritten.control_words, 0);
    require_contains(text, "SubgroupSize 4");
    require_contains(text, "FPFastMathMode Fast");
    assert_int_equal(count_occurrences(text, "OpFunctionParameter"), 2);

    const size_t size = g_bytes_get_size(code);
    uint32_t *words = g_memdup2(g_bytes_get_data(code, NULL), size);
    for (size_t i = 0; i < size / sizeof *words; i++) {
        words[i] = GUINT32_SWAP_LE_BE(words[i]);
    }
    g_autoptr(GBytes) swapped = g_bytes_new_take(words, size);
    g_auto(Rewritten) same =
        spirv_rig_rewrite(swapped, "k", "ieee", (RewriteOptions){.sub_group = 4});
    assert_true(g_bytes_equal(same.code, rewritten.code));
}

/* As DPC++ writes it: the line names a string, and the instructions go by their numbers. */
TEST(what_is_inlined_from_sycl_has_its_callers_line)
{
    spirv_rig_need_tools();
    g_autoptr(GString) text = g_string_new(unusual);
    static const char *const edits[][2] = {
        {"DebugInfo.100", "DebugInfo.200"},
        {"%name = OpString", "%header = OpString \"/opt/include/sycl/math.hpp\" %name = OpString"},
        {"DebugSource %name", "35 %name %caller = OpConstant %uint 40\n"
                              "%block = OpExtInst %void %debug 21 %source %line %line %source\n"
                              "%call = OpExtInst %void %debug 25 %caller %line %block"},
        {"DebugLine %source", "23 %block %call %4 = OpExtInst %void %debug 103 %header"},
        {"%rest = ", "%5 = OpExtInst %void %debug 24 %rest = "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        assert_int_equal(g_string_replace(text, edits[i][0], edits[i][1], 1), 1);
    }
    g_autoptr(GBytes) code = spirv_rig_assemble(text->str);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", "ieee", (RewriteOptions){0});
    g_autofree char *sites = list_fields(rewritten.sites, "file");
    assert_string_equal(sites, "OpVectorTimesScalar:40 two lines.cpp; OpFMod:12 "
                               "/opt/include/sycl/math.hpp; OpStore:nan ; ");
}

static bool takes(GBytes *code, GError **error)
{
    const RewriteOptions options = {
        .mode = {.noise = NOISE_SR, .fast_math = 1 << FAST_CONTRACT | 1 << FAST_REASSOCIATE}};
    g_auto(Rewritten) rewritten = {0};
    g_auto(Rewritten) whole = {0};
    g_auto(Usage) usage;
    usage_init(&usage);
    return spirv_usage(code, "k", &usage, error) &&
           spirv_rewrite(code, "k", &options, &rewritten, error) &&
           spirv_rewrite(code, NULL, &options, &whole, error);
}

TEST(code_that_makes_no_sense_is_explained)
{
    spirv_rig_need_tools();
    static const char *const mistakes[][3] = {
        {"Physical64", "Physical32", "64-bit addresses"},
        {"\"k\"", "\"j\"", "no kernel named k; it has j"},
        {"Kernel %k", "Kernel %three", "a function that is not there"},
        {"%f %old", "%f", "wrong number of arguments"},
        {"%f %old", "%k %x", "calls a kernel"},
        {"Const %gives", "Const %pair", "does not fit its type"},
        {"%scaled %threes", "%scaled %three", "operands that do not fit"},
        {"%old = ", "%rest = ", "an id that is taken"},
        {"%rest OpFunctionEnd", "%rest", "out of place"},
        {"OpReturn OpFunctionEnd", "OpReturn", "cut off inside a function"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GString) text = g_string_new(unusual);
        assert_int_equal(g_string_replace(text, mistakes[i][0], mistakes[i][1], 1), 1);
        g_autoptr(GBytes) code = spirv_rig_assemble(text->str);
        require_fault(takes(code, &error), FAULT_INPUT, mistakes[i][2]);
    }
}

TEST(an_enormous_kernel_is_refused)
{
    spirv_rig_need_tools();
    g_autoptr(GString) text = g_string_new(unusual);
    g_autoptr(GString) sums = g_string_new(NULL);
    for (int i = 0; i < 16000; i++) {
        g_string_append_printf(sums, "%%sum%d = OpFAdd %%wide %%zeros %%zeros\n", i);
    }
    g_string_append(sums, "OpStore");
    g_string_replace(text, "OpStore", sums->str, 1);
    g_string_replace(text, "%three = ",
                     "%wide = OpTypeVector %float 16 %zeros = OpConstantNull %wide %three = ", 1);
    g_autoptr(GBytes) code = spirv_rig_assemble(text->str);
    require_fault(takes(code, &error), FAULT_INPUT, "too many to rewrite");
}

TEST(a_bad_header_is_explained)
{
    static const struct {
        uint32_t words[HEADER_WORDS + 1];
        const char *message;
    } mistakes[] = {
        {{0x464c457f}, "not SPIR-V"},
        {{SpvMagicNumber, SPIRV_1_1, 0, 0xffffffff}, "claims 4294967295 ids"},
        {{SpvMagicNumber, SPIRV_1_1, 0, 9, 0, SpvOpName}, "word 5 (opcode 5) has no length"},
        {{SpvMagicNumber, SPIRV_1_1, 0, 9, 0, 2 << 16 | SpvOpName}, "is cut off"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GBytes) code = g_bytes_new(mistakes[i].words, sizeof mistakes[i].words);
        require_fault(takes(code, &error), FAULT_INPUT, mistakes[i].message);
    }
}

TEST(any_cut_is_refused_and_any_damage_is_survived)
{
    g_autoptr(GBytes) code = spirv_rig_compile(tracing, "");
    const size_t size = g_bytes_get_size(code);
    for (size_t end = 0; end < size; end += 2) {
        g_autoptr(GBytes) start = g_bytes_new(g_bytes_get_data(code, NULL), end);
        require_fault(takes(start, &error), FAULT_INPUT, "SPIR-V");
    }
    const size_t count = size / sizeof(uint32_t);
    require(count > HEADER_WORDS, "the module is empty");
    Random random = random_stream(1, 0);
    for (int trial = 0; trial < 3000; trial++) {
        uint32_t *words = g_memdup2(g_bytes_get_data(code, NULL), size);
        for (int i = 0; i < 3; i++) {
            words[random_next(&random) % count] ^= (uint32_t)random_between(&random, 1, 127);
        }
        g_autoptr(GBytes) damaged = g_bytes_new_take(words, size);
        g_autoptr(GError) error = NULL;
        assert_true(takes(damaged, &error) || fault_of(error) == FAULT_INPUT);
    }
}

RUN_TESTS(cmocka_unit_test(stores_are_traced_to_parameters),
          cmocka_unit_test(stores_are_traced_through_private_variables),
          cmocka_unit_test(what_cannot_be_replayed_is_an_obstacle_only_where_it_is_reached),
          cmocka_unit_test(sites_have_their_lines_and_the_rest_is_listed),
          cmocka_unit_test(rewritten_code_promises_only_what_still_holds),
          cmocka_unit_test(a_kernel_that_rounds_toward_zero_is_left_and_listed),
          cmocka_unit_test(kernels_that_flush_differently_cannot_be_rewritten_together),
          cmocka_unit_test(ieee_only_pins_and_either_byte_order_will_do),
          cmocka_unit_test(code_that_makes_no_sense_is_explained),
          cmocka_unit_test(what_is_inlined_from_sycl_has_its_callers_line),
          cmocka_unit_test(an_enormous_kernel_is_refused),
          cmocka_unit_test(a_bad_header_is_explained),
          cmocka_unit_test(any_cut_is_refused_and_any_damage_is_survived))
