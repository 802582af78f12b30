/*
 * `fpmap tune` on files that were not written for it. The errors that it reports are held to those
 * of the same kernels, retyped by hand and compiled into this test.
 */
#include <math.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/tune.h"

#define EXACTLY "--formats", "f32", "--fma", "off"

enum {
    COUNT = 64
};

static double input(int i)
{
    return 1 + i * 0x1.3579bdf02468ap-7;
}

/* A folder with the kernel, and x.txt, which has the inputs. */
static char *folder_with(const char *kernel)
{
    char *folder = scratch_folder();
    g_autoptr(GString) inputs = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++) {
        g_string_append_printf(inputs, "%a\n", input(i));
    }
    scratch_write(folder, "x.txt", inputs->str);
    scratch_write(folder, "k.cu", kernel);
    return folder;
}

/* Fails unless the record's error is the largest among the values of the version made by hand. */
static void require_error(const Outcome *outcome, const char *types, long double by_hand(int),
                          long double exact(int))
{
    long double worst = 0;
    for (int i = 0; i < COUNT; i++) {
        worst = fmaxl(worst, fabsl(by_hand(i) / exact(i) - 1));
    }
    g_autoptr(json_t) results = tune_results(outcome);
    assert_true(worst > 1e-8L);
    require_near(record_number(json_object_get(results, types), "rel_error") / (double)worst, 1,
                 1e-6);
}

/* Each rounds one result, so that this file's compiler fuses nothing. */
static float single(float x)
{
    const volatile float held = x;
    return held;
}

static long double drag_in_floats(int i)
{
    const float x = (float)input(i);
    const float speed = single(sqrtf(single(x * x) + 0.1f));
    const int band = (int)single(speed * 2);
    const float slope = band > 2 ? 1.0f / 3.0f : single(2 * 9.81f);
    return (long double)(single(slope * speed) - single(-1.0f / (float)(i + 3)) + 0.7f);
}

static long double drag_exactly(int i)
{
    const long double x = (long double)input(i);
    const long double speed = sqrtl(x * x + 0.1L);
    return (speed * 2 >= 3 ? 1 / 3.0L : 2 * 9.81L) * speed + 1.0L / (i + 3) + 0.7L;
}

TEST(plain_doubles_are_tuned_among_host_code_macros_and_headers)
{
    g_autofree char *folder = folder_with(
        "#include <vector>\n#include <cuda_runtime.h>\n#include \"physics.h\"\n"
        "static std::vector<double> speed; double band = 3; using narrow = __half;\n"
        "template <class T> int count(std::list<T> &a, std::list<int> &b) {\n"
        "for (std::list<int>::iterator at = b.begin(); at != b.end(); at++) { a.pop(); } }\n"
        "template <class T> Box<T>::Box(cudaStream_t s) : stream(s) { check(s); }\n"
        "KERNEL drag(const double *x,\n#if WIDE\n long unused,\n#endif\n double *y) {\n"
        "  const int i = threadIdx.x, half = cells / 5;\n"
        "  auto speed = norm(x[i]);\n  int band = speed * half;\n"
        "  y[i] = PICK(band > 2, weights[0], twice_g) * speed-MINUS_ONE / (i + 3) + OFFSET;\n"
        "}\nint main() { drag<<<1, 64>>>(speed.data(), 0); std::cout << band; }\n");
    g_autofree char *headers = g_build_filename(folder, "include", NULL);
    assert_int_equal(g_mkdir_with_parents(headers, 0700), 0);
    scratch_write(headers, "physics.h",
                  "#pragma once\n#define KERNEL extern \"C\" __global__ void\n"
                  "#define PICK(c, a, b) ((c) ? (a) : (b))\n#define MINUS_ONE -1.0\n"
                  "const double g = 9.81, twice_g = 2 * g;\nconst int cells = g + 1e0;\n"
                  "__constant__ double weights[(int)2.5] = {1.0 / 3, 2};\n"
                  "template <class T> __device__ T norm(T x) { return sqrt(x * x + 0.1); }\n");
    g_auto(Outcome) outcome = tune_in(
        folder, WORDS("-I", "include", "-DOFFSET=0.7", "--arg", "x=x.txt", "y=zeros:64", EXACTLY),
        0);
    require_error(&outcome, "double=f32", drag_in_floats, drag_exactly);
}

static long double mixed_by_hand(int i)
{
    const float x = (float)input(i);
    const volatile double scaled = 1.001 * (double)x;
    float kept = single(single(sqrtf(x)) * 0.3f);
    kept += x;
    return (long double)((float)(scaled - 1) * kept);
}

static long double mixed_exactly(int i)
{
    const long double x = (long double)input(i);
    return (1.001L * x - 1) * (sqrtl(x) * 0.3L + x);
}

/* In floats throughout, scale * x - 1 would be a hundred times worse. */
TEST(a_double_variable_keeps_its_precision_where_it_meets_a_tuned_type)
{
    g_autofree char *folder = folder_with(
        "#define fp float\n__global__ void k(const fp *x, fp *y, double scale) {\n"
        "const int i = threadIdx.x; float kept[] = {sqrtf(x[i]) * 0.3}; kept[0] += x[i];\n"
        "fp gap = scale * x[i] - 1; y[i] = gap * kept[0]; }\n");
    g_auto(Outcome) outcome = tune_in(
        folder, WORDS("--types", "fp", "--arg", "x=x.txt", "y=zeros:64", "scale=1.001", EXACTLY),
        0);
    require_error(&outcome, "fp=f32", mixed_by_hand, mixed_exactly);
}

TEST(literals_and_float_functions_do_not_hold_a_wide_format_back)
{
    g_auto(Outcome) outcome =
        tune("const real t = i % 2 ? 0.1 : 0.3f;\n"
             "y[i] = expf(x[i] * (1.0 / 3)) * sqrt(2.0 / M_PI) + x[i] * (0.7 / (i + 1)) + fmaxf(t, "
             "0.2);",
             WORDS(TUNE_ARRAYS, "--formats", "dd", "--tolerance", "1e-29"), 0);
}

/* x.txt is 16 bodies of at, mass, and two of spin. */
static long double moment_in_floats(int i)
{
    const int first = i / 4 * 4;
    const float moment = single((float)input(first) * (float)input(first + 1));
    return (long double)(single(single(moment * 0.3f) * 7) -
                         single((float)input(first + 3) * 0.1f));
}

static long double moment_exactly(int i)
{
    const int first = i / 4 * 4;
    return (long double)input(first) * (long double)input(first + 1) * 0.3L * 7 -
           (long double)input(first + 3) * 0.1L;
}

TEST(members_of_structs_vectors_and_constant_memory_are_filled)
{
    g_autofree char *folder = folder_with(
        "template <class T> struct alignas(16) Body { Body() {} T at, mass; T spin[2]; };\n"
        "struct Job { char tag; double2 scale; struct { short n; } repeat[3]; float4 *out; };\n"
        "__constant__ double3 field[2];\n"
        "template <int lanes, class T> __global__ void k(const Body<T> *bodies, Job job) {\n"
        "const Body<T> b = bodies[threadIdx.x / lanes];\n"
        "job.out[threadIdx.x].z = b.at * b.mass * job.scale.y * job.repeat[2].n - b.spin[1] * "
        "field[1].y; }\n");
    scratch_write(folder, "field.txt", "1\n2\n3\n4\n0.1\n6\n");
    scratch_write(folder, "n.txt", "5\n6\n7\n");
    g_auto(Outcome) outcome =
        tune_in(folder,
                WORDS("--kernel", "k<4, double>", "--types", "double", "--arg", "bodies=x.txt",
                      "job=9", "job.scale.y=0.3", "job.repeat.n=n.txt", "job.out=zeros:64",
                      "field=field.txt", EXACTLY),
                0);
    require_error(&outcome, "double=f32", moment_in_floats, moment_exactly);
    require_contains(outcome.output, "\"job.out.z\"");
}

/* The dead branch has a and b the other way round, and would pass. */
TEST(a_dead_branch_is_dead)
{
    g_autofree char *folder = folder_with(
        "typedef float real;\n#ifdef OLD\n__global__ void k(real *y, real b, real a)\n#else\n"
        "__global__ void k(real *y, real a, real b)\n#endif\n"
        "{ int i = threadIdx.x; y[i] = (y[i] + a) - a + b; }\n");
    g_auto(Outcome) outcome = tune_in(
        folder, WORDS("--arg", "y=x.txt", "a=1e7", "b=1", EXACTLY, "--tolerance", "1e-3"), 1);
    require_contains(outcome.errors, "Nothing is within");
}

/* Each term is 0 only if it is read as a GPU's compiler reads it. */
TEST(integers_macros_and_overloads_mean_what_they_do_on_a_gpu)
{
    g_autofree char *folder = folder_with(
        "#include <cfloat>\n#ifndef M_PI_2\n#define M_PI_2 1.57\n#endif\n"
        "constexpr int most = std::numeric_limits<int>::max();\n"
        "__device__ int2 min(int2 a, int2 b) { return {min(a.x, b.x), min(a.y, b.y)}; }\n"
        "namespace own { __device__ float expf(float) { return 0; }\n"
        "__device__ real nothing(real x) { return expf(x); } }\n"
        "__global__ void k(const real *x, real *y, int m) { const int i = threadIdx.x;\n"
        "const unsigned long long top = -m; const long long odd = -(1LL << 60) - m;\n"
        "real zero = x[i] * top < 0 || x[i] * (1.0 / ULLONG_MAX) < 0;\n"
        "zero += (real(m) * (0.5 * most) < 1e9) + (real(M_PI_2) < 1.5707);\n"
        "zero += (long long)real(odd) - odd + __umul24(m << 24, 3);\n"
        "zero += own::nothing(x[i]) + min(m, 0);\n"
        "#if __CUDA_ARCH__ < 600 || FLT_MANT_DIG != 24\nzero += 1;\n#endif\n"
        "const real pair[] = {1, 2}; y[i] = zero + sizeof pair / sizeof *pair - 2 + x[i] / 3; }\n");
    g_auto(Outcome) outcome = tune_in(folder,
                                      WORDS("--arg", "x=random:64:1:1", "y=zeros:64", "m=1",
                                            "--formats", "dd", "--tolerance", "1e-40"),
                                      1);
    require_contains(outcome.errors, "near 0.333333,");
    g_autoptr(json_t) results = tune_results(&outcome);
    assert_true(record_number(json_object_get(results, "real=dd"), "rel_error") < 1e-30);
}

TEST(what_cannot_be_tuned_is_refused_with_its_true_line)
{
    static const char *const cases[][2] = {
        {"#ifdef NO\n#include \"own.h\"\n#endif\n__global__ void k(float *y) {\ny[0] = z; }",
         "k.cu:5: "},
        {"#include \"own.h\"\n__global__ void k(float *y) { y[0] = f(1); }", "own.h:3: "},
        {"\n#include \"absent.h\"", "k.cu:2: cannot find \"absent.h\"; name its folder with -I"},
        {"#include \"cuda_config.h\"", "k.cu:1: cannot find"},
        {"template <class T> __device__ T f(T x) { return sizeof(T) == 4 ? x : 2 * x; }\n"
         "__global__ void k(real *y) { *y = f(*y); }",
         "k.cu:1: this depends on the size"},
        {"__global__ void k(double *y) {\n*y = 16 / sizeof(double); }",
         "k.cu:2: this depends on the size"},
        {"template <class T> __device__ T f(T x) { return x; }\n__device__ float f(float) { return "
         "1; }\n"
         "__global__ void k(real *y) { *y = f(*y); }",
         "k.cu:2: this form of f is for float"},
        {"template <class T> struct S { enum { n = 9 }; };\ntemplate <> struct S<float> { enum { n "
         "= 3 }; };\n"
         "template <class T> __global__ void k(T *y) { *y = S<T>::n; }",
         "k.cu:2: this form of S is for float"},
        {"__device__ float total = 0;\n__global__ void k(float *y) { atomicAdd(&total, *y = 1); }",
         "k.cu:2: this can write to total"},
        {"__device__ float2 sums[2], table[2];\n__global__ void k(float *y) { float2 a = table[0]; "
         "*y = table[1].x;\nsums[1].x += a.y; }",
         "k.cu:3: this can write to sums"},
        {"#if !defined(N)\n#error set N\n#endif", "k.cu:2: set N"},
        {"__global__ void k(float *y,\nState *s) { y[0] = 1; }", "k.cu:2: unknown type name"},
        {"__global__ void k(float *y,\nfloat **rows) {}", "k.cu:2: --arg cannot give rows"},
        {"__global__ void k(float *y) {\n*(int *)&y[0] = 1; }", "k.cu:2: this reads a floating"},
        {"__global__ void k(float *y) {\n*y = *(float *)((char *)y + 64); }",
         "k.cu:2: this counts in bytes"},
        {"template <int n>\n__global__ void k(float *y) {}", "k.cu:1: the template parameter n"},
        {"template <class F> __global__ void k(F f) {\nf(1); }",
         "k.cu:2: the kernel calls a function"},
        {"__global__ void k(int *y) { y[0] = 1; }", "no floating-point types"},
        {"struct P { float a, b; };\n__global__ void k(float *y, P p) {}", "--arg p.a=VALUE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = folder_with(cases[i][0]);
        scratch_write(folder, "own.h", "\n\n__device__ float f(float x) { return x + z; }\n\n\n");
        g_auto(Outcome) outcome = tune_in(folder, WORDS("--arg", "y=zeros:64"), 2);
        require_contains(outcome.errors, cases[i][1]);
    }
}

TEST(math_names_the_true_line_too_and_needs_no_libclang)
{
    g_autofree char *folder = folder_with(
        "#ifdef NO\n#include \"x.txt\"\n#endif\n__device__ float my_exp(float x) {\nreturn z; }");
    g_auto(Outcome) outcome = invoke(
        (Invocation){WORDS("math", "exp", "--with", "k.cu", "--variants", "my_exp", "--quick"),
                     WORDS("FPMAP_LIBCLANG", "libm.so.6"), .folder = folder},
        FAULT_CHECK);
    assert_true(strstr(outcome.errors, "k.cu:5:") || strstr(outcome.errors, "k.cu(5)"));
}

TEST(without_libclang_it_says_what_is_missing)
{
    g_auto(Outcome) outcome =
        invoke((Invocation){WORDS("tune", "examples/dot.cu", "--grid", "1", "--block", "1"),
                            .environment = WORDS("FPMAP_LIBCLANG", "libm.so.6")},
               3);
    require_contains(outcome.errors, "apt: libclang1");
}

RUN_TESTS(cmocka_unit_test(plain_doubles_are_tuned_among_host_code_macros_and_headers),
          cmocka_unit_test(a_double_variable_keeps_its_precision_where_it_meets_a_tuned_type),
          cmocka_unit_test(literals_and_float_functions_do_not_hold_a_wide_format_back),
          cmocka_unit_test(members_of_structs_vectors_and_constant_memory_are_filled),
          cmocka_unit_test(a_dead_branch_is_dead),
          cmocka_unit_test(integers_macros_and_overloads_mean_what_they_do_on_a_gpu),
          cmocka_unit_test(what_cannot_be_tuned_is_refused_with_its_true_line),
          cmocka_unit_test(math_names_the_true_line_too_and_needs_no_libclang),
          cmocka_unit_test(without_libclang_it_says_what_is_missing))
