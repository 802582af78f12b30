/* Rewritten SPIR-V, run on PoCL. */
#include "core/command.h"
#include "core/files.h"
#include "replay/recording/intercept.h"
#include "rewrite/control.h"
#include "tests/support/check.h"
#include "tests/support/interpreter.h"
#include "tests/support/rounding.h"
#include "tests/support/spirv_rig.h"

enum {
    THREADS = 4096,
    LANES = 3,
    OPERATIONS = 6
};

static const StepKind kinds[OPERATIONS] = {STEP_ADD,    STEP_SUBTRACT, STEP_MULTIPLY,
                                           STEP_DIVIDE, STEP_SQRT,     STEP_FMA};

/* Of each operation: three operands, whose first two lanes are a vector, and last a scalar. */
typedef struct {
    double wide[OPERATIONS][3][LANES];
    float narrow[OPERATIONS][3][LANES];
} Cases;

static const char every_operation[] =
    "typedef struct { double wide[6][3][3]; float narrow[6][3][3]; } Cases;\n"
    "#define APPLY(T, at, formula) \\\n"
    "  { T##2 a = vload2(0, at[0]), b = vload2(0, at[1]), c = vload2(0, at[2]); \\\n"
    "    vstore2(formula, 0, at[0]); } \\\n"
    "  { T a = at[0][2], b = at[1][2], c = at[2][2]; at[0][2] = formula; }\n"
    "#define ALL(T, of) APPLY(T, of[0], a + b) APPLY(T, of[1], a - b) APPLY(T, of[2], a * b) \\\n"
    "  APPLY(T, of[3], a / b) APPLY(T, of[4], sqrt(a)) APPLY(T, of[5], fma(a, b, c))\n"
    "kernel void k(global Cases *all) {\n"
    "  global Cases *mine = all + get_global_id(0);\n"
    "  ALL(double, mine->wide) ALL(float, mine->narrow)\n"
    "}\n";

static Binary within_f32(Binary format)
{
    return (Binary){MIN(format.exponent_bits, 8), MIN(format.fraction_bits, 23)};
}

static Cases *make_cases(Binary format)
{
    Random random = random_stream(1, 0);
    Cases *cases = g_new(Cases, THREADS);
    for (int i = 0; i < THREADS * OPERATIONS * LANES; i++) {
        const int op = i / THREADS % OPERATIONS;
        const int lane = i / THREADS / OPERATIONS;
        double wide[3] = {0};
        double narrow[3] = {0};
        oracle_operands(&random, format, kinds[op], wide);
        oracle_operands(&random, within_f32(format), kinds[op], narrow);
        for (int j = 0; j < 3; j++) {
            cases[i % THREADS].wide[op][j][lane] = wide[j];
            cases[i % THREADS].narrow[op][j][lane] = (float)narrow[j];
        }
    }
    return cases;
}

static void check_result(Binary format, StepKind kind, const double operands[3], double result,
                         bool is_random)
{
    const double first = oracle_round(format, kind, operands, is_random ? MPFR_RNDD : MPFR_RNDN);
    const double second = oracle_round(format, kind, operands, MPFR_RNDU);
    require(oracle_same(result, first) || (is_random && oracle_same(result, second)),
            "e%dm%d: step %d of %a, %a and %a gave %a, not %a", format.exponent_bits,
            format.fraction_bits, kind, operands[0], operands[1], operands[2], result, first);
}

static void check_format(GBytes *code, const char *mode, Binary format)
{
    g_autofree Cases *before = make_cases(format);
    g_autofree Cases *after = g_new(Cases, THREADS);
    g_autoptr(Capture) capture = spirv_rig_capture(code, before, THREADS * sizeof *before, THREADS);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", mode, (RewriteOptions){0});
    assert_int_equal(json_array_size(rewritten.sites), 4 * OPERATIONS);
    spirv_rig_run(capture, &rewritten, &(SpirvRun){.memory = after}, 1);
    const bool is_random = strstr(mode, "sr");
    for (int i = 0; i < THREADS * OPERATIONS * LANES; i++) {
        const int op = i / THREADS % OPERATIONS;
        const int lane = i / THREADS / OPERATIONS;
        double wide[3];
        double narrow[3];
        for (int j = 0; j < 3; j++) {
            wide[j] = before[i % THREADS].wide[op][j][lane];
            narrow[j] = (double)before[i % THREADS].narrow[op][j][lane];
        }
        check_result(format, kinds[op], wide, after[i % THREADS].wide[op][0][lane], is_random);
        check_result(within_f32(format), kinds[op], narrow,
                     (double)after[i % THREADS].narrow[op][0][lane], is_random);
    }
}

TEST(every_operation_rounds_as_mpfr_does)
{
    g_autoptr(GBytes) code = spirv_rig_compile(every_operation, "");
    check_format(code, "f16", (Binary){5, 10});
    check_format(code, "bf16", (Binary){8, 7});
    check_format(code, "e11m45", (Binary){11, 45});
}

TEST(stochastic_rounding_gives_a_neighbour)
{
    g_autoptr(GBytes) code = spirv_rig_compile(every_operation, "");
    check_format(code, "sr", (Binary){11, 52});
}

/* Each sum lies a quarter of the way to the next float, and so is a toss of a loaded coin. */
TEST(stochastic_rounding_is_fair_and_repeatable_through_calls_and_loops)
{
    enum {
        TOSSES = 64
    };
    g_autoptr(GBytes) code = spirv_rig_compile(
        "__attribute__((noinline)) float add(float a, float b) { return a + b; }\n"
        "__attribute__((noinline)) float twice(float a, float b) { return add(add(a, b), b); }\n"
        "kernel void other(global float *x) { *x = add(x[1], x[2]); }\n"
        "kernel void k(global float *x) {\n"
        "  size_t i = get_global_linear_id();\n"
        "  float sum = 1;\n"
        "  for (int j = 0; j < (int)x[i]; j += 2) sum = twice(sum, 0x1p-25f);\n"
        "  x[i] = sum;\n"
        "}\n",
        "");
    static float sums[4][THREADS];
    for (int i = 0; i < THREADS; i++) {
        sums[3][i] = TOSSES;
    }
    g_autoptr(Capture) capture = spirv_rig_capture(code, sums[3], sizeof *sums, THREADS);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", "sr", (RewriteOptions){0});
    SpirvRun runs[] = {{{7}, sums[0]}, {{8}, sums[1]}, {{7}, sums[2]}};
    spirv_rig_run(capture, &rewritten, runs, G_N_ELEMENTS(runs));
    assert_memory_equal(sums[0], sums[2], sizeof *sums);
    assert_memory_not_equal(sums[0], sums[1], sizeof *sums);

    double mean = 0;
    double square = 0;
    for (int i = 0; i < THREADS; i++) {
        const double ups = ldexp((double)sums[0][i] - 1, 23);
        mean += ups / THREADS;
        square += ups * ups / THREADS;
    }
    require_near(mean, TOSSES / 4.0, 0.25);
    require_near(square - mean * mean, TOSSES * 3 / 16.0, 1.2);
}

/* One thread, whose results take the place of the numbers. Gives the summary. */
static json_t *run_floats(GBytes *code, const char *mode, float *numbers, size_t count)
{
    g_autoptr(Capture) capture = spirv_rig_capture(code, numbers, count * sizeof *numbers, 1);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", mode, (RewriteOptions){0});
    spirv_rig_run(capture, &rewritten, &(SpirvRun){.memory = numbers}, 1);
    return json_incref(rewritten.summary);
}

TEST(functions_and_geometry_are_rounded_lane_by_lane)
{
    g_autoptr(GBytes) code = spirv_rig_compile(
        "kernel void k(global float4 *x) {\n"
        "  float4 a = x[0], b = x[1];\n"
        "  x[0] = pow(a, b);\n"
        "  x[1] = pown(a, convert_int4(b));\n"
        "  x[2] = cross(a, b);\n"
        "  x[3] = (float4)(dot(a, b), length(100 * a), distance(a.xy, b.xy), exp(-fabs(a.x)));\n"
        "}\n",
        "");
    float x[16] = {3, 5, 7, 9, 6, 1, 4, 2};
    json_decref(run_floats(code, "f16", x, G_N_ELEMENTS(x)));

    /* 2401 is a tie, the length is 1280.6 though its square is no f16, and 1/e^3 is 1631.4/2^15. */
    const float expected[16] = {729, 5,  2400, 81, 729, 5,    2400, 81,
                                13,  30, -27,  0,  69,  1281, 5,    1631 * 0x1p-15F};
    for (size_t i = 0; i < G_N_ELEMENTS(x); i++) {
        require(x[i] == expected[i], "element %zu is %a, not %a", i, (double)x[i],
                (double)expected[i]);
    }
}

TEST(fast_math_undoes_kahans_summation)
{
    g_autoptr(GBytes) code = spirv_rig_compile("kernel void k(global float *x) {\n"
                                               "  float sum = 1, lost = 0;\n"
                                               "  for (int i = 0; i < (int)x[0]; i++) {\n"
                                               "    float term = x[1] - lost, next = sum + term;\n"
                                               "    lost = (next - sum) - term;\n"
                                               "    sum = next;\n"
                                               "  }\n"
                                               "  x[0] = sum;\n"
                                               "  x[1] = rsqrt(x[2]);\n"
                                               "}\n",
                                               "");
    float strict[] = {0x1p22F, 0x1p-26F, 4};
    float loose[] = {0x1p22F, 0x1p-26F, 4};
    json_decref(run_floats(code, "ieee", strict, 3));
    json_t *summary = run_floats(code, "fast-math", loose, 3);
    require_near((double)strict[0], 1.0625, 0);
    require_near((double)loose[0], 1, 0);
    require_near((double)loose[1], 0.5, 1e-3);
    assert_true(record_number(json_object_get(summary, "fast_math"), "reassoc") > 0);
    require_near(record_number(json_object_get(summary, "fast_math"), "approx"), 1, 0);
    json_decref(summary);
}

static const char atomic_sum[] =
    "OpCapability Addresses OpCapability Kernel OpCapability AtomicFloat32AddEXT\n"
    "OpExtension \"SPV_EXT_shader_atomic_float_add\"\n"
    "OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k \"k\"\n"
    "%void = OpTypeVoid %uint = OpTypeInt 32 0 %float = OpTypeFloat 32\n"
    "%pointer = OpTypePointer CrossWorkgroup %float %takes = OpTypeFunction %void %pointer\n"
    "%device = OpConstant %uint 1 %relaxed = OpConstant %uint 0 %term = OpConstant %float 0.3\n"
    "%k = OpFunction %void None %takes %x = OpFunctionParameter %pointer %1 = OpLabel\n"
    "%old = OpAtomicFAddEXT %float %x %device %relaxed %term OpReturn OpFunctionEnd\n";

TEST(each_atomic_addition_is_rounded)
{
    g_autoptr(GBytes) code = spirv_rig_assemble(atomic_sum);
    float sum = 0;
    double expected = 0;
    g_autoptr(Capture) capture = spirv_rig_capture(code, &sum, sizeof sum, 1000);
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, "k", "f16", (RewriteOptions){0});
    spirv_rig_run(capture, &rewritten, &(SpirvRun){.memory = &sum}, 1);
    const double term =
        oracle_round(type_binary(TYPE(F16)), STEP_ADD, (double[]){0.3, 0, 0}, MPFR_RNDN);
    for (int i = 0; i < 1000; i++) {
        expected = oracle_round(type_binary(TYPE(F16)), STEP_ADD, (double[]){expected, term, 0},
                                MPFR_RNDN);
    }
    require_near((double)sum, expected, 0);
}

/* 2049 is 2048 in f16, and 70000 is infinite. */
TEST(what_takes_a_float_apart_sees_it_rounded)
{
    g_autoptr(GBytes) code = spirv_rig_compile("kernel void k(global float4 *v) {\n"
                                               "  v[0] = convert_float4(v[0] > 2048);\n"
                                               "  v[1].x = as_int(v[1].x) >> 12 & 1;\n"
                                               "  v[1].y = isinf(v[1].y);\n"
                                               "  v[1].z = convert_uchar_sat(v[1].z);\n"
                                               "  v[1].w = fmax(v[1].w, 0);\n"
                                               "}\n",
                                               "");
    float x[] = {2049, 2050, 0, 70000, 2049, 70000, 2.9999F, 2049};
    const float expected[] = {0, -1, 0, -1, 0, 1, 3, 2048};
    json_decref(run_floats(code, "f16", x, G_N_ELEMENTS(x)));
    assert_memory_equal(x, expected, sizeof x);
}

TEST(the_mask_chooses_sites_and_the_watch_finds_the_first_infinity)
{
    g_autoptr(GBytes) code = spirv_rig_compile("kernel void k(global float *x) {\n"
                                               "  float square = x[0] * x[0];\n"
                                               "  x[1] = x[1] + x[2];\n"
                                               "  x[0] = square - square;\n"
                                               "}\n",
                                               "");
    float x[3][3] = {{300, 2048, 1}};
    g_autoptr(Capture) capture = spirv_rig_capture(code, x[0], sizeof *x, 1);
    g_auto(Rewritten) rewritten =
        spirv_rig_rewrite(code, "k", "f16", (RewriteOptions){.masked = true, .watched = true});
    SpirvRun runs[] = {{.memory = x[0]}, {.memory = x[1]}, {.memory = x[2]}};
    runs[1].control[control_word(1, SITE_CHOSEN)] = 1;
    runs[2].control[control_word(0, SITE_CHOSEN)] = 1;
    spirv_rig_run(capture, &rewritten, runs, G_N_ELEMENTS(runs));

    assert_true(x[0][0] == 0 && x[0][1] == 2049);
    assert_true(x[1][0] == 0 && x[1][1] == 2048);
    assert_true(isnan(x[2][0]) && x[2][1] == 2049);
    assert_int_equal(runs[1].control[CONTROL_FIRST], 0);
    assert_int_equal(runs[2].control[CONTROL_FIRST], control_word(0, SITE_INFINITIES));
    assert_int_equal(runs[2].control[control_word(0, SITE_INFINITIES)], 1);
    assert_int_equal(runs[2].control[control_word(2, SITE_INFINITIES)], 0);
    assert_int_equal(runs[2].control[control_word(2, SITE_NANS)], 1);
}

/* The lines that module_opencl.c prints. */
static GStrv run_whole_module(GBytes *code, const char *seed)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *vendor = files_find_library("pocl.icd", NULL);
    g_autofree char *setting = g_strconcat("OCL_ICD_VENDORS=", vendor, NULL);
    g_autofree char *build = g_canonicalize_filename(g_getenv("FPMAP_BUILD"), NULL);
    g_autofree char *program = g_build_filename(build, "mocks", "module-opencl", NULL);
    g_autofree char *printed = NULL;
    const char *const command[] = {"env", setting, program, "module.spv", seed, NULL};
    require_ok(files_write(folder, "module.spv", g_bytes_get_data(code, NULL),
                           g_bytes_get_size(code), &error));
    require_ok(command_run(command, folder, &printed, &error));
    return g_strsplit(g_strchomp(printed), "\n", -1);
}

/* A work-item's random numbers go on through the calls that it makes, and start anew in a launch.
 */
static void check_whole_module(GBytes *code, const char *mode, const char *seed)
{
    g_auto(Rewritten) rewritten = spirv_rig_rewrite(code, NULL, mode, (RewriteOptions){0});
    g_auto(GStrv) lines = run_whole_module(rewritten.code, seed);
    g_auto(Interpreter) first;
    g_auto(Interpreter) second;
    interpreter_init(&first);
    interpreter_init(&second);
    interpreter_add(&first, STEP_MULTIPLY, STEP_F64, NULL, NULL);
    GraphNode *product = interpreter_add(&second, STEP_MULTIPLY, STEP_F64, NULL, NULL);
    interpreter_add(&second, STEP_ADD, STEP_F64, product, graph_input(&second.graph, STEP_F64, 2));
    interpreter_rewrite(&first, mode, (RewriteOptions){0});
    interpreter_rewrite(&second, mode, (RewriteOptions){0});
    first.control[CONTROL_SEED] = (uint32_t)g_ascii_strtoull(seed, NULL, 10);
    second.control[CONTROL_SEED] = first.control[CONTROL_SEED];
    const guint count = g_strv_length(lines) - 1;
    assert_int_equal(count, 6144);
    assert_string_equal(lines[count], seed);
    for (guint i = 0; i < count; i++) {
        first.thread = second.thread = i;
        const double between = interpreter_run(&first, (double[]){1 + (double)i / count, 1.1, 0});
        const double expected = interpreter_run(&second, (double[]){between, 1.1, 0.3});
        require(g_ascii_strtod(lines[i], NULL) == expected, "%s: value %u is %s, not %a", mode, i,
                lines[i], expected);
    }
}

TEST(a_whole_module_runs_in_its_own_program_as_it_does_on_the_host)
{
    spirv_rig_need_tools();
    g_autofree char *source = scratch_read("tests/rewrite", "module.cu");
    g_autoptr(GBytes) code = spirv_rig_compile(source, "");
    check_whole_module(code, "f32", "0");
    check_whole_module(code, "f32+sr", "7");
}

/* The kernel scales and shifts a buffer, and stores the sum over each sub-group of 16. */
TEST(a_sycl_kernel_keeps_its_sub_groups)
{
    static const char folder[] = PUBLIC_DATA "/intercept/sycl/Replay/Enqueue_4__ZTSZ4mainE3usm";
    need_public_data();
    spirv_rig_need_tools();
    g_autoptr(Capture) capture = NULL;
    require_ok(capture = intercept_read(folder, &error));
    g_auto(Usage) usage;
    usage_init(&usage);
    require_ok(spirv_usage(capture->code, capture->kernel, &usage, &error));
    assert_true(usage.has_sub_groups);

    /* spirv-val does not take Intel's extensions, even before they are rewritten. */
    const RewriteOptions options = {.mode.noise = NOISE_SR, .sub_group = 16};
    g_auto(Rewritten) rewritten = {0};
    require_ok(spirv_rewrite(capture->code, capture->kernel, &options, &rewritten, &error));
    const json_t *left = json_array_get(json_object_get(rewritten.summary, "uninstrumented"), 0);
    assert_string_equal(record_text(left, "instruction"), "OpGroupFAdd");
    float sums[16];
    spirv_rig_run(capture, &rewritten, &(SpirvRun){.memory = sums}, 1);
    const float *recorded =
        g_bytes_get_data(g_array_index(capture->allocations, Allocation, 1).after, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
        require_near((double)(sums[i] / recorded[i]), 1, 1e-6);
    }
}

RUN_TESTS(cmocka_unit_test(every_operation_rounds_as_mpfr_does),
          cmocka_unit_test(stochastic_rounding_gives_a_neighbour),
          cmocka_unit_test(stochastic_rounding_is_fair_and_repeatable_through_calls_and_loops),
          cmocka_unit_test(functions_and_geometry_are_rounded_lane_by_lane),
          cmocka_unit_test(fast_math_undoes_kahans_summation),
          cmocka_unit_test(each_atomic_addition_is_rounded),
          cmocka_unit_test(what_takes_a_float_apart_sees_it_rounded),
          cmocka_unit_test(the_mask_chooses_sites_and_the_watch_finds_the_first_infinity),
          cmocka_unit_test(a_whole_module_runs_in_its_own_program_as_it_does_on_the_host),
          cmocka_unit_test(a_sycl_kernel_keeps_its_sub_groups))
