/* nbody and md against MPFR, and the checks that stand between a wrong kernel and its record. */
#include "apps/app.h"
#include "apps/particles/lattice.h"
#include "device/build.h"
#include "device/mix_bound.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

typedef struct {
    Settings settings;
    Plan plan;
} Trial;

/* The rig keeps the programs that it has loaded, so trials are kept too. */
static Trial *plan_trial(const App *app, const char *name, const char *accum, const Effort *effort,
                         const DeviceInfo *device)
{
    static GSList *kept;
    Trial *trial = g_new(Trial, 1);
    kept = g_slist_prepend(kept, trial);
    settings_init(&trial->settings);
    trial->settings.effort = effort;
    if (accum) {
        settings_add(trial->settings.accums, accum);
    }
    plan_init(&trial->plan);
    const Format format = format_named(name);
    app->plan(&trial->plan, &trial->settings, &format, NULL, true, device);
    return trial;
}

static Task *quick_task(const App *app, const char *name, const char *accum)
{
    const Trial *trial = plan_trial(app, name, accum, &effort_quick, &rig_get()->device.info);
    assert_int_equal(trial->plan.tasks->len, 1);
    return trial->plan.tasks->pdata[0];
}

static bool measure(Task *task, GError **error)
{
    rig_kernel(task->program, record_text(task->record, "name"));
    const bool measured = task->measure(&rig_get()->device, task, task->record, error);
    return device_release_all(&rig_get()->device, NULL) && measured;
}

/* A task whose kernel file has one piece of its text replaced. */
static Task *altered(const App *app, const char *name, const char *from, const char *to)
{
    Task *task = quick_task(app, name, NULL);
    const char *file = ((const Lattice *)task->data)->law->file;
    g_autofree char *text = scratch_read(".", file);
    g_autofree char *include = g_strdup_printf("#include \"%s\"", file);
    assert_int_equal(g_string_replace(task->program->source, include, text, 1), 1);
    assert_int_equal(g_string_replace(task->program->source, from, to, 1), 1);
    return task;
}

TEST(sums_have_nearly_all_their_formats_bits)
{
    static const struct {
        const App *app;
        const char *format;
        const char *accum;
    } cases[] = {
        {&nbody_app, "f16", NULL}, {&nbody_app, "dd", NULL}, {&nbody_app, "mp96", NULL},
        {&md_app, "f32", "f64"},   {&md_app, "ff", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Task *task = quick_task(cases[i].app, cases[i].format, cases[i].accum);
        require_ok(measure(task, &error));
        const int bits = format_named(cases[i].format).bits;
        require_near(record_number(task->record, "bits"), bits - 2, 3);
        require_near(record_number(task->record, "input_bits"), bits, 4);
        require_near(record_number(task->record, "work"),
                     record_number(task->record, "threads") * 27 * 8, 0);
    }
}

TEST(an_altered_kernel_fails_its_row)
{
    require_fault(measure(altered(&nbody_app, "f64", "? mass : real(0)", "? mass : mass"), &error),
                  FAULT_CHECK, "cannot explain");
    require_fault(measure(altered(&md_app, "f32", "return charge *",
                                  "return real(257) / real(256) * charge *"),
                          &error),
                  FAULT_CHECK, "cannot explain");
    require_fault(
        measure(altered(&md_app, "f32", "sum_over_boxes<", "if (blockIdx.x != 1) sum_over_boxes<"),
                &error),
        FAULT_CHECK, "no result for particle 8");
}

TEST(overflow_is_an_outcome)
{
    Task *task = altered(&md_app, "f32", "exp(constants[0]", "exp(real(9)");
    require_ok(measure(task, &error));
    assert_string_equal(record_text(task->record, "outcome"), "overflow");
    assert_null(json_object_get(task->record, "bits"));
}

TEST(neighbours_wrap_round_the_lattice)
{
    const Lattice lattice = {.side = 4};
    int steps[3];
    assert_int_equal(lattice_neighbour(&lattice, 0, 0, steps), 63);
    assert_int_equal(lattice_neighbour(&lattice, 63, 26, steps), 0);
    assert_int_equal(lattice_neighbour(&lattice, 21, 14, steps), 22);
    assert_memory_equal(steps, ((int[]){1, 0, 0}), sizeof steps);
}

static const DeviceInfo h100 = {
    "cuda",          .architecture = "sm_90", .units = 132,
    .warp_size = 32, .clock_hz = 1.98e9,      .memory_bytes = 80ULL << 30};

TEST(a_gpu_gets_large_rows_and_sweeps_but_no_narrower_accumulator)
{
    const GPtrArray *tasks = plan_trial(&md_app, "dd", NULL, &effort_standard, &h100)->plan.tasks;
    const json_t *first = ((const Task *)tasks->pdata[0])->record;
    assert_int_equal(tasks->len, 7);
    assert_true(record_number(json_object_get(first, "params"), "size") >= 1e5);
    require_near(record_number(json_object_get(first, "mix"), "add"), 9, 0);
    assert_int_equal(plan_trial(&md_app, "dd", "f32", &effort_standard, &h100)->plan.tasks->len, 0);
}

static double trips_a_clock(const char *text)
{
    g_autoptr(json_t) mix = json_loads(text, 0, NULL);
    return mix_bound(mix, &h100, 1).trips_a_second / h100.units;
}

TEST(the_bound_is_the_busiest_resource_and_leaves_out_rare_paths)
{
    require_near(trips_a_clock("{\"FFMA\":30,\"MUFU.EX2\":1,\"BRA\":1}"), 4, 1e-9);
    require_near(trips_a_clock("{\"FFMA\":3,\"MUFU.EX2\":2,\"BRA\":1}"), 8, 1e-9);
    require_near(trips_a_clock("{\"DFMA\":16,\"LDS.128\":2,\"BRA\":1}"), 4, 1e-9);
    require_near(trips_a_clock("{\"FFMA\":32,\"MOV\":2,\"CALL.REL\":1,\"BRA\":3}"), 4, 1e-9);
    assert_true(isnan(mix_bound(NULL, &h100, 1).trips_a_second));
}

static const Program *cross_compile(const App *app, const char *format, const DeviceInfo *device)
{
    g_autoptr(Toolchain) toolchain = rig_cross_toolchain(device->architecture);
    const Task *task =
        plan_trial(app, format, NULL, &effort_standard, device)->plan.tasks->pdata[0];
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_ptr_array_add(programs, task->program);
    require_ok(build_programs(toolchain, programs, &error));
    require(task->program->image, "%s", task->program->fault->message);
    return task->program;
}

TEST(nvidias_inner_loop_is_the_pairs_that_the_host_counts)
{
    const json_t *kernel = json_object_get(cross_compile(&md_app, "f32", &h100)->listing, "md");
    const json_t *loops = json_object_get(kernel, "loops");
    assert_int_equal(json_array_size(loops), 2);
    require_near(record_number(json_array_get(loops, 0), "MUFU.EX2"), 16, 0);
}

TEST(it_compiles_for_amd)
{
    const DeviceInfo mi250 = {"hip", .architecture = "gfx90a", .warp_size = 64};
    cross_compile(&nbody_app, "f32", &mi250);
}

RUN_TESTS(cmocka_unit_test(sums_have_nearly_all_their_formats_bits),
          cmocka_unit_test(an_altered_kernel_fails_its_row),
          cmocka_unit_test(overflow_is_an_outcome),
          cmocka_unit_test(neighbours_wrap_round_the_lattice),
          cmocka_unit_test(a_gpu_gets_large_rows_and_sweeps_but_no_narrower_accumulator),
          cmocka_unit_test(the_bound_is_the_busiest_resource_and_leaves_out_rare_paths),
          cmocka_unit_test(nvidias_inner_loop_is_the_pairs_that_the_host_counts),
          cmocka_unit_test(it_compiles_for_amd))
