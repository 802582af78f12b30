/* The arithmetic that is found in machine code, against the source that it was compiled from. */
#include "core/command.h"
#include "core/files.h"
#include "replay/live/machine_code.h"
#include "tests/support/check.h"
#include "tests/support/invoke.h"

static const struct {
    const char *name;
    const char *statement;
    ArithmeticKind kinds;
} kernels[] = {
    {"copy", "d[0] = d[1]; f[0] = f[1]", 0},
    {"fill", "d[0] = 1.5; f[0] = 2.5f; n[0] = 8; n[1] = 4", 0},
    {"divide_integers", "n[0] = n[1] / n[2]; ((int *)f)[0] %= (int)n[3]", 0},
    {"add_floats", "f[0] += f[1]", FLOATS_ROUNDED},
    {"add_floats_atomically", "atomicAdd(f, f[1])", FLOATS_ROUNDED},
    {"largest_float", "f[0] = fmaxf(f[1], f[2])", FLOATS_COMPARED},
    {"add_doubles", "d[0] += d[1]", DOUBLES_ROUNDED},
    {"add_doubles_atomically", "atomicAdd(d, d[1])", DOUBLES_ROUNDED},
    {"compare_doubles", "n[0] = d[0] < d[1]", DOUBLES_COMPARED},
    {"truncate_double", "n[0] = d[0]", DOUBLES_COMPARED},
};

TEST(only_arithmetic_on_floats_and_doubles_counts)
{
    need_program("nvcc");
    need_plugin("cuobjdump");
    g_autofree char *cuobjdump = files_find_library("cuobjdump", NULL);
    g_autofree char *folder = scratch_folder();
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        g_string_append_printf(
            source, "extern \"C\" __global__ void %s(double *d, float *f, long *n) { %s; }\n",
            kernels[i].name, kernels[i].statement);
        g_ptr_array_add(names, (char *)kernels[i].name);
    }
    require_ok(files_write(folder, "k.cu", source->str, source->len, &error));
    require_ok(command_run(WORDS("nvcc", "-fatbin", "-gencode=arch=compute_80,code=sm_80",
                                 "-gencode=arch=compute_90a,code=sm_90a",
                                 "-gencode=arch=compute_120,code=sm_120", "k.cu"),
                           folder, NULL, &error));
    g_autofree char *path = g_build_filename(folder, "k.fatbin", NULL);
    const int devices[] = {86, 90, 120};
    for (size_t device = 0; device < G_N_ELEMENTS(devices); device++) {
        g_autoptr(json_t) kinds = json_object();
        machine_code_inspect(cuobjdump, path, devices[device], names, kinds);
        for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
            if (record_number(kinds, kernels[i].name) != (double)kernels[i].kinds) {
                fail_msg("%s on sm_%d has %g", kernels[i].name, devices[device],
                         record_number(kinds, kernels[i].name));
            }
        }
    }
    g_autoptr(json_t) unknown = json_object();
    machine_code_inspect(cuobjdump, path, 75, names, unknown);
    assert_int_equal(json_object_size(unknown), 0);
}

static json_int_t kinds_of_linked(const char *source)
{
    g_autofree char *cuobjdump = files_find_library("cuobjdump", NULL);
    g_autofree char *folder = scratch_folder();
    require_ok(files_write(folder, "k.cu", source, strlen(source), &error));
    require_ok(command_run(WORDS("nvcc", "-cubin", "-rdc=true", "-arch=sm_90", "k.cu"), folder,
                           NULL, &error));
    g_autofree char *path = g_build_filename(folder, "k.cubin", NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(json_t) kinds = json_object();
    g_ptr_array_add(names, "k");
    machine_code_inspect(cuobjdump, path, 90, names, kinds);
    require(json_object_get(kinds, "k"), "k was not found");
    return json_integer_value(json_object_get(kinds, "k"));
}

#define OTHER "#include <cstdio>\n__global__ void other(float *f) { f[0] += f[1]; }\n"
#define KERNEL "extern \"C\" __global__ void k(double *d, float *f) "

TEST(so_does_that_of_what_a_kernel_calls_or_launches)
{
    need_program("nvcc");
    need_plugin("cuobjdump");
    assert_int_equal(
        kinds_of_linked(OTHER
                        "__device__ __noinline__ void add(double *d) { d[0] += d[1]; }\n" KERNEL
                        "{ add(d); printf(\"added\"); }"),
        DOUBLES_ROUNDED);
    assert_true(kinds_of_linked(OTHER KERNEL "{ other<<<1, 1>>>(f); }") & FLOATS_ROUNDED);
}

RUN_TESTS(cmocka_unit_test(only_arithmetic_on_floats_and_doubles_counts),
          cmocka_unit_test(so_does_that_of_what_a_kernel_calls_or_launches))
