#include "replay/live/log.h"

#include <string.h>

#include "replay/recording/tally.h"
#include "rewrite/control.h"

static void free_kernel(void *data)
{
    KernelLog *kernel = data;
    g_free(kernel->name);
    json_decref(kernel->uses);
    g_free(kernel);
}

static KernelLog *kernel_named(RunLog *log, GHashTable *named, const char *name)
{
    KernelLog *kernel = g_hash_table_lookup(named, name);
    if (!kernel) {
        kernel = g_new0(KernelLog, 1);
        *kernel = (KernelLog){.name = g_strdup(name), .uses = json_array()};
        g_ptr_array_add(log->kernels, kernel);
        g_hash_table_insert(named, kernel->name, kernel);
    }
    return kernel;
}

static void take_control(RunLog *log, json_t *event)
{
    const json_t *words = json_object_get(event, "words");
    for (size_t i = 0; i < json_array_size(words); i += 2) {
        log->alarm |= json_integer_value(json_array_get(words, i)) == CONTROL_ALARM;
    }
    json_array_append(log->controls, event);
}

static void take_event(RunLog *log, GHashTable *named, json_t *event)
{
    const char *name = record_text(event, "name");
    if (record_has(event, "event", "kernel")) {
        json_array_append(kernel_named(log, named, name)->uses, event);
    } else if (record_has(event, "event", "time")) {
        KernelLog *kernel = kernel_named(log, named, name);
        kernel->launches += (long)record_number(event, "launches");
        kernel->seconds += record_number(event, "seconds");
        log->seconds += record_number(event, "seconds");
    } else if (record_has(event, "event", "control")) {
        take_control(log, event);
    } else if (record_has(event, "event", "device") && !log->device) {
        log->backend = g_strdup(record_text(event, "backend"));
        log->device = g_strdup(name);
    } else if (record_has(event, "event", "fault") && !log->fault) {
        log->fault = g_strdup(record_text(event, "reason"));
    }
}

static int by_time(const void *first, const void *second)
{
    const KernelLog *a = *(KernelLog *const *)first;
    const KernelLog *b = *(KernelLog *const *)second;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static int by_start(const void *first, const void *second)
{
    const LaunchRow *a = first;
    const LaunchRow *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

/* A file that no process has made is empty. */
static bool read_file(const char *folder, const char *name, char **text, size_t *size,
                      GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_get_contents(path, text, size, error);
}

/* A process that was killed may have left part of a line, which is passed over. */
static void read_events(RunLog *log, const char *text, size_t size)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t at = 0; at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        const size_t length = end ? (size_t)(end - text) - at : size - at;
        g_autoptr(json_t) event = json_loadb(text + at, length, 0, NULL);
        take_event(log, named, event);
        at += length + 1;
    }
    g_ptr_array_sort(log->kernels, by_time);
}

bool run_log_read(const char *folder, RunLog *log, GError **error)
{
    *log = (RunLog){.kernels = g_ptr_array_new_with_free_func(free_kernel),
                    .controls = json_array(),
                    .rows = g_array_new(FALSE, FALSE, sizeof(LaunchRow))};
    g_autofree char *events = NULL;
    g_autofree char *rows = NULL;
    size_t events_size = 0;
    size_t rows_size = 0;
    if (!read_file(folder, RUN_LOG, &events, &events_size, error) ||
        !read_file(folder, RUN_LAUNCHES, &rows, &rows_size, error)) {
        return false;
    }
    read_events(log, events, events_size);
    g_array_append_vals(log->rows, rows, (guint)(rows_size / sizeof(LaunchRow)));
    g_array_sort(log->rows, by_start);
    Tally *tally = tally_open(folder, false, error);
    if (!tally) {
        return false;
    }
    log->launches = tally->launches;
    if (tally->unwritten > 0 && !log->fault) {
        log->fault = g_strdup("the run's log could not be written");
    }
    tally_close(tally);
    return true;
}

const KernelLog *run_log_kernel(const RunLog *log, const char *name)
{
    FOR_EACH (const KernelLog, kernel, log->kernels) {
        if (g_str_equal(kernel->name, name)) {
            return kernel;
        }
    }
    return NULL;
}

void run_log_clear(RunLog *log)
{
    g_free(log->backend);
    g_free(log->device);
    g_free(log->fault);
    g_clear_pointer(&log->kernels, g_ptr_array_unref);
    g_clear_pointer(&log->rows, g_array_unref);
    json_decref(log->controls);
    *log = (RunLog){0};
}
