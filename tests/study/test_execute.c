/* A task that goes wrong in any way costs that task alone. This process never opens the device. */
#include <signal.h>
#include <unistd.h>

#include "study/execute.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

/* With the task's flag set, the kernel stores to a null pointer. */
static bool store_seven(Device *device, const Task *task, json_t *record, GError **error)
{
    void *kernel = device_kernel(device, task->program, "store", error);
    void *memory = kernel ? device_allocate(device, NULL, sizeof(double), error) : NULL;
    void *target = *(const bool *)task->data ? NULL : memory;
    void *arguments[] = {&target};
    double value = 0;
    /* cmocka's handler would carry on with the tests, in this child. */
    const bool stored = signal(SIGSEGV, SIG_DFL) != SIG_ERR && memory &&
                        device_launch(device, kernel, 1, 1, arguments, &value, error) &&
                        device->backend->download(&value, memory, sizeof value, error);
    record_set_number(record, "value", value);
    record_set_text(record, "fault", "nan"); /* as a math function's record may have */
    return stored;
}

static bool hang(Device *device G_GNUC_UNUSED, const Task *task G_GNUC_UNUSED,
                 json_t *record G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return pause() == 0;
}

static void add_task(Plan *plan, const char *name, Program *program, Measure *measure, bool crash)
{
    g_autoptr(json_t) params = json_object();
    plan_add(plan, record_new("test", name, "f64", "default", params), program, measure, &crash,
             sizeof crash);
}

static const json_t *result(const Journal *journal, const char *name, const char *status)
{
    g_autofree char *id = g_strdup_printf("test/%s/f64/default", name);
    const json_t *record = json_object_get(journal->run->results, id);
    assert_string_equal(record_text(record, "status"), status);
    return record;
}

TEST(the_run_goes_on_past_every_kind_of_fault)
{
    const DeviceInfo device = rig_device_info();
    const Format format = format_named("f64");
    Program *good = rig_program("tests/study/faults.cu", &format, (CompileModes){0});
    Program *bad = rig_program("tests/study/faults.cu", &format, (CompileModes){0});
    program_export(good, "store");
    g_string_replace(bad->source, "= 7", "= seven", 1);

    g_auto(Plan) plan;
    plan_init(&plan);
    add_task(&plan, "first", good, store_seven, false);
    add_task(&plan, "unbuilt", bad, store_seven, false);
    add_task(&plan, "crash", good, store_seven, true);
    add_task(&plan, "between", good, store_seven, false);
    add_task(&plan, "hang", NULL, hang, false);
    add_task(&plan, "last", good, store_seven, false);

    g_autofree char *folder = scratch_folder();
    g_autoptr(json_t) header = json_pack("{sssi}", "kind", "run", "schema", 1);
    g_autoptr(Journal) journal = NULL;
    g_autoptr(Toolchain) toolchain = NULL;
    require_ok(journal = journal_open(folder, header, false, &error));
    require_ok(toolchain = toolchain_open(device.backend, device.architecture, &error));
    const Execution execution = {&device, toolchain, journal, .timeout_seconds = 3};
    require_ok(execute_plan(&plan, &execution, &error));

    require_near(record_number(result(journal, "first", "ok"), "value"), 7, 0);
    require_contains(record_text(result(journal, "unbuilt", "failed"), "reason"), "seven");
    assert_null(json_object_get(result(journal, "crash", "failed"), "value"));
    require_near(record_number(result(journal, "between", "ok"), "value"), 7, 0);
    require_contains(record_text(result(journal, "hang", "failed"), "reason"), "no answer");
    require_near(record_number(result(journal, "last", "ok"), "value"), 7, 0);
}

RUN_TESTS(cmocka_unit_test(the_run_goes_on_past_every_kind_of_fault))
