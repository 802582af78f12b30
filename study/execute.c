#include "study/execute.h"

#include <unistd.h>

#include "core/child.h"
#include "core/interrupt.h"
#include "core/progress.h"
#include "device/build.h"
#include "study/forecast.h"

typedef struct {
    const Execution *execution;
    GPtrArray *tasks;
    guint next;
} Queue;

static json_t *failed_record(const Task *task, const char *reason)
{
    json_t *record = json_deep_copy(task->record);
    record_set_status(record, "failed", reason);
    return record;
}

/* The record of a task that needs no device, or NULL. */
static json_t *settled_record(const Task *task)
{
    if (!record_has(task->record, "status", "")) {
        return json_incref(task->record);
    }
    if (task->check && record_has(task->check->record, "status", "failed")) {
        return failed_record(task, record_text(task->check->record, "reason"));
    }
    if (task->program && task->program->fault) {
        json_t *record = failed_record(task, task->program->fault->message);
        record_set_text(record, "status", task->optional ? "unsupported" : "failed");
        return record;
    }
    if (task->helper && task->helper->fault) {
        return failed_record(task, task->helper->fault->message);
    }
    return NULL;
}

static bool measure_and_send(Device *device, const Task *task, int channel)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) measured = json_deep_copy(task->record);
    record_set_text(measured, "status", "ok");
    const bool ok =
        task->measure(device, task, measured, &error) && device_release_all(device, &error);
    g_autoptr(json_t) failed = ok ? NULL : failed_record(task, error->message);
    child_send(channel, ok ? measured : failed);
    return ok;
}

/* The child. It says whether the device opened, and then sends records until one fails. */
static void work(int channel, const void *data)
{
    const Queue *queue = data;
    Device device;
    g_autoptr(GError) error = NULL;
    const bool opened = device_open(&device, queue->execution->device, &error);
    g_autoptr(json_t) greeting = json_object();
    record_set_text(greeting, "fault", opened ? "" : error->message);
    child_send(channel, greeting);
    if (!opened) {
        return;
    }
    for (guint i = queue->next; i < queue->tasks->len; i++) {
        g_autoptr(json_t) settled = settled_record(queue->tasks->pdata[i]);
        if (!settled && !measure_and_send(&device, queue->tasks->pdata[i], channel)) {
            _exit(FAULT_CHECK);
        }
    }
    if (!device_close(&device, &error)) {
        progress_warn("%s", error->message);
    }
}

static bool start_worker(Child *worker, const Queue *queue, GError **error)
{
    if (!child_start(worker, work, queue, error)) {
        return false;
    }
    g_autoptr(json_t) greeting = child_receive(worker, EXECUTE_TIMEOUT_SECONDS, error);
    return greeting && (record_has(greeting, "fault", "") ||
                        FAIL(error, FAULT_RUN, "cannot open %s: %s", queue->execution->device->name,
                             record_text(greeting, "fault")));
}

static json_t *next_record(Child *worker, const Queue *queue, GError **error)
{
    const Task *task = queue->tasks->pdata[queue->next];
    json_t *record = settled_record(task);
    if (record) {
        return record;
    }
    if (!worker->process && !start_worker(worker, queue, error)) {
        return NULL;
    }
    g_autoptr(GError) loss = NULL;
    record = child_receive(worker, queue->execution->timeout_seconds, &loss);
    if (!record && !interrupt_check(error)) {
        return NULL;
    }
    record = record ? record : failed_record(task, loss->message);
    if (record_has(record, "status", "failed")) {
        child_clear(worker);
    }
    return record;
}

/* What becomes of a task's record. */
typedef bool Keep(const Execution *execution, Task *task, json_t *record, GError **error);

static bool keep_in_task(const Execution *execution G_GNUC_UNUSED, Task *task, json_t *record,
                         GError **error G_GNUC_UNUSED)
{
    json_object_update(task->record, record);
    return true;
}

bool execute_store(const Execution *execution, json_t *record, GError **error)
{
    if (!journal_append(execution->journal, record, error)) {
        return false;
    }
    if (execution->echo) {
        execution->echo(record);
    }
    return true;
}

static bool keep_in_journal(const Execution *execution, Task *task G_GNUC_UNUSED, json_t *record,
                            GError **error)
{
    if (!execute_store(execution, record, error)) {
        return false;
    }
    if (!execution->quiet && record_has(record, "status", "failed") &&
        record_has(record, "sweep", "")) {
        progress_warn("%s failed: %s", record_text(record, "id"), record_text(record, "reason"));
    }
    return true;
}

/* It shows its progress if it has a forecast. */
static bool run_tasks(const Execution *execution, GPtrArray *tasks, Keep *keep, Forecast *forecast,
                      GError **error)
{
    g_auto(Child) worker = {0};
    for (Queue queue = {execution, tasks, 0}; queue.next < tasks->len; queue.next++) {
        Task *task = tasks->pdata[queue.next];
        g_autoptr(GTimer) timer = g_timer_new();
        if (forecast) {
            progress_start(queue.next, record_text(task->record, "id"), forecast_left(forecast));
        }
        g_autoptr(json_t) record = next_record(&worker, &queue, error);
        if (!record || !keep(execution, task, record, error)) {
            return false;
        }
        if (forecast) {
            forecast_learn(forecast, task->record, g_timer_elapsed(timer, NULL));
        }
    }
    return !worker.process || child_finish(&worker, error);
}

static void add_once(GPtrArray *list, const void *item)
{
    if (item && !g_ptr_array_find(list, item, NULL)) {
        g_ptr_array_add(list, (void *)item);
    }
}

bool execute_plan(const Plan *plan, const Execution *execution, GError **error)
{
    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    g_autoptr(GPtrArray) checks = g_ptr_array_new();
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    Forecast forecast = forecast_new(execution->journal->run->header);
    for (guint i = 0; i < plan->tasks->len; i++) {
        Task *task = plan->tasks->pdata[i];
        if (!journal_has_finished(execution->journal, record_text(task->record, "id"))) {
            g_ptr_array_add(tasks, task);
            forecast_add(&forecast, task->record);
            add_once(checks, task->check);
            add_once(programs, task->check ? task->check->program : NULL);
            add_once(programs, task->program);
            add_once(programs, task->helper);
            if (task->spares) {
                g_ptr_array_extend(programs, task->spares, NULL, NULL);
            }
        }
    }
    progress_expect(forecast_left(&forecast));
    const bool built = build_programs(execution->toolchain, programs, error);
    progress_end();
    if (!built || !run_tasks(execution, checks, keep_in_task, NULL, error)) {
        return false;
    }
    progress_begin("measuring", tasks->len);
    const bool measured = run_tasks(execution, tasks, keep_in_journal, &forecast, error);
    progress_end();
    return measured && journal_flush(execution->journal, error);
}
