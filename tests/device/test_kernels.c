/* The device interface, on whichever back end this machine has. */
#include "device/build.h"
#include "device/peak.h"
#include "formats/encoding.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

enum {
    BLOCKS = 3 * 2 * 2,
    THREADS = 32 * 4 * 2
};

/* Runs a kernel on the 3D grid, and reads back `count` numbers. */
static double *run_on_grid(const char *path, const char *name, const char *format_name,
                           size_t count)
{
    const Format format = format_named(format_name);
    Program *program = rig_program(path, &format, (CompileModes){0});
    program_export(program, name);
    Device *device = &rig_get()->device;
    void *memory = NULL;
    void *arguments[] = {&memory};
    const Launch launch = {rig_kernel(program, name), {3, 2, 2}, {32, 4, 2}, arguments, 0};
    double seconds = 0;
    g_autofree char *bytes = NULL;
    require_ok(memory = device_allocate(device, NULL, count * format.size, &error));
    require_ok(device_start_clock(device, &error) && device->backend->enqueue(&launch, &error) &&
               device_stop_clock(device, &seconds, &error));
    require_ok(bytes = device_download(device, memory, count * format.size, &error));
    assert_true(seconds > 0);

    double *values = calloc(count, sizeof *values);
    assert_non_null(values);
    MPFR_DECL_INIT(value, 53);
    for (size_t i = 0; i < count; i++) {
        encoding_load(&format, value, bytes + i * format.size);
        values[i] = mpfr_get_d(value, MPFR_RNDN);
    }
    return values;
}

static const char *const formats[] = {"f32", "ff", "dd", "mp128"};

TEST(every_thread_knows_its_place)
{
    for (size_t k = 0; k < G_N_ELEMENTS(formats); k++) {
        double *numbers = run_on_grid("tests/device/formulas.cu", "number_threads", formats[k],
                                      (size_t)BLOCKS * THREADS);
        for (int i = 0; i < BLOCKS * THREADS; i++) {
            require_near(numbers[i], i, 0);
        }
        free(numbers);
    }
}

TEST(barriers_order_shared_memory)
{
    for (size_t k = 0; k < G_N_ELEMENTS(formats); k++) {
        double *sums = run_on_grid("tests/device/barriers.cu", "block_sums", formats[k], BLOCKS);
        for (int block = 0; block < BLOCKS; block++) {
            require_near(sums[block], THREADS * (block * THREADS + (THREADS - 1) / 2.0), 0);
        }
        free(sums);
    }
}

TEST(every_format_has_every_function)
{
    static const char *const all[] = {"bf16", "f16", "f32", "ff", "f64", "dd", "mp128"};
    const double x = 0.75;
    const double y = 2.5;
    const double expected[] = {x,      -3,     x,       y,         1 / sqrt(x), log(x), sin(y),
                               cos(y), tan(x), atan(y), pow(x, y), 43,          x / 7,  y / 7};
    for (size_t k = 0; k < G_N_ELEMENTS(all); k++) {
        double *values =
            run_on_grid("tests/device/functions.cu", "functions", all[k], G_N_ELEMENTS(expected));
        const int bits = MIN(format_named(all[k]).bits, 53);
        for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
            require_near(values[i], expected[i],
                         ldexp(fabs(expected[i]), (bits > 11 ? 3 : 0) - bits));
        }
        free(values);
    }
}

static double difference_of_squares(float x, float y, CompileModes modes)
{
    const Format format = format_named("f32");
    Program *program = rig_program("tests/device/formulas.cu", &format, modes);
    program_export(program, "difference_of_squares");
    Device *device = &rig_get()->device;
    float values[] = {x, y};
    void *memory = NULL;
    void *arguments[] = {&memory};
    double seconds = 0;
    require_ok(memory = device_allocate(device, values, sizeof values, &error));
    require_ok(device_launch(device, rig_kernel(program, "difference_of_squares"), 1, 1, arguments,
                             &seconds, &error));
    require_ok(device->backend->download(values, memory, sizeof values, &error));
    return (double)values[0];
}

TEST(compile_modes_reach_the_kernel_and_not_the_host)
{
    const float x = 0x1.001p0f;
    require_near(fabs(difference_of_squares(x, x, (CompileModes){0})), 0x1p-24, 0);
    require_near(difference_of_squares(x, x, (CompileModes){.no_contraction = true}), 0, 0);
    require_near(difference_of_squares(0x1p-70f, 0, (CompileModes){0}), 0x1p-140, 0);
    require_near(difference_of_squares(0x1p-70f, 0,
                                       (CompileModes){.flush_to_zero = true, .fast_math = true}),
                 0, 0);
    volatile float tiny = 0x1p-70f;
    assert_true(tiny * tiny > 0);
}

TEST(a_bare_literal_does_not_compile_and_spoils_no_other_program)
{
    const Format format = format_named("f32");
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
    for (int i = 0; i < 2; i++) {
        Program *program = rig_program("tests/device/formulas.cu", &format, (CompileModes){0});
        g_string_replace(program->source, "/= 2", i == 0 ? "/= 0.1" : "/= 3", 1);
        g_ptr_array_add(programs, program);
    }
    require_ok(build_programs(rig_get()->toolchain, programs, &error));
    const Program *broken = programs->pdata[0];
    assert_null(broken->image);
    require_contains(broken->fault->message, "deleted");
    assert_non_null(((const Program *)programs->pdata[1])->image);
}

TEST(a_bound_comes_from_the_table_or_is_unknown)
{
    const DeviceInfo a100 = {.architecture = "sm_80", .units = 108};
    const DeviceInfo mi250 = {.architecture = "gfx90a:sramecc+:xnack-", .units = 110};
    const DeviceInfo future = {.architecture = "sm_900", .units = 108};
    require_near(2 * peak_rate(&a100, PIPE_F32, 1.41e9) * 1e-9, 19492, 0.5);
    require_near(2 * peak_rate(&mi250, PIPE_F64, 1.7e9) * 1e-9, 23936, 0.5);
    assert_true(isnan(peak_rate(&future, PIPE_F32, 1.41e9)));
    assert_true(isnan(peak_rate(&a100, PIPE_NONE, 1.41e9)));
}

RUN_TESTS(cmocka_unit_test(every_thread_knows_its_place),
          cmocka_unit_test(barriers_order_shared_memory),
          cmocka_unit_test(every_format_has_every_function),
          cmocka_unit_test(compile_modes_reach_the_kernel_and_not_the_host),
          cmocka_unit_test(a_bare_literal_does_not_compile_and_spoils_no_other_program),
          cmocka_unit_test(a_bound_comes_from_the_table_or_is_unknown))
