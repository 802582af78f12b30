#include "replay/live/agent.h"

#include <string.h>
#include <unistd.h>

#include "core/files.h"
#include "core/progress.h"
#include "replay/live/births.h"
#include "replay/live/places.h"
#include "replay/recording/tally.h"
#include "rewrite/control.h"
#include "study/program/copies.h"

typedef struct {
    long launches;
    uint64_t nanoseconds;
} KernelTime;

static Order order;
static Tally *tally;
static uint64_t process; /* its place among those of the run */

/* What has not reached the log yet. */
static GMutex lock;
static GHashTable *times; /* a kernel's name to its KernelTime */
static GArray *rows;
static pid_t timed_process;

static void *start(void *data G_GNUC_UNUSED)
{
    const char *folder = g_getenv(ORDER_VARIABLE);
    g_autoptr(GError) error = NULL;
    if (folder && order_read(folder, &order, &error)) {
        tally = tally_open(folder, false, &error);
    }
    if (error) {
        progress_warn("this process runs as it is: %s", error->message);
    }
    process = tally ? (uint64_t)tally->processes++ : 0;
    times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    rows = g_array_new(FALSE, FALSE, sizeof(LaunchRow));
    return tally ? &order : NULL;
}

const Order *agent_order(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, start, NULL);
}

static void append(const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(order.folder, name, NULL);
    tally->unwritten += !files_append(path, bytes, size, NULL);
}

static void log_event(const char *kind, json_t *event)
{
    record_set_text(event, "event", kind);
    g_autofree char *line = record_line(event);
    append(RUN_LOG, line, strlen(line));
}

void agent_fault(const GError *error)
{
    g_autoptr(json_t) event = json_object();
    record_set_text(event, "reason", error->message);
    log_event("fault", event);
}

void agent_note_device(const char *backend, const char *name)
{
    g_autoptr(json_t) event = json_object();
    record_set_text(event, "backend", backend);
    record_set_text(event, "name", name);
    log_event("device", event);
}

long agent_count_launch(void)
{
    const long number = tally->launches++;
    if (order.pause_every > 0 && number % order.pause_every == 0) {
        g_usleep((gulong)(order.pause_seconds * G_USEC_PER_SEC));
    }
    return number;
}

void agent_hold_limit(bool holds)
{
    tally->compiling += holds ? 1 : -1;
}

Rebuilt *agent_rebuild(const ModuleCode *module, GError **error)
{
    agent_hold_limit(true);
    Rebuilt *rebuilt = store_rebuild(&order, module, error);
    agent_hold_limit(false);
    return rebuilt;
}

uint32_t *agent_start_control(const Rebuilt *rebuilt, uint32_t epoch, GError **error)
{
    g_autofree uint32_t *words = g_new0(uint32_t, MAX(rebuilt->control_words, CONTROL_SITES));
    /* Processes that do the same work, as MPI's ranks may, must not round it in the same way. */
    const uint64_t seed = order.seed ^ process << 48;
    words[CONTROL_SEED] = (uint32_t)seed;
    words[CONTROL_SEED + 1] = (uint32_t)(seed >> 32);
    words[CONTROL_EPOCH] = epoch;
    if ((order.recipe.masked || order.watch) && rebuilt->control_words > 0) {
        g_autoptr(json_t) sites = store_sites(rebuilt->key, error);
        if (!sites) {
            return NULL;
        }
        if (order.watch) {
            births_obey(order.watch, (int)process, sites, words);
        }
        for (size_t i = 0; order.recipe.masked && i < json_array_size(sites); i++) {
            words[control_word(i, SITE_CHOSEN)] =
                !places_have(order.spared, json_array_get(sites, i));
        }
    }
    return g_steal_pointer(&words);
}

bool agent_listens(const Rebuilt *rebuilt)
{
    return rebuilt->control_words > 0 && (rebuilt->may_alarm || order.recipe.watched);
}

bool agent_has_news(const uint32_t *header, uint32_t *seen)
{
    const size_t size = sizeof *header * (CONTROL_SITES - CONTROL_ALARM);
    const bool changed = memcmp(header + CONTROL_ALARM, seen + CONTROL_ALARM, size) != 0;
    memcpy(seen + CONTROL_ALARM, header + CONTROL_ALARM, size);
    return changed;
}

void agent_report_control(const Rebuilt *rebuilt, const uint32_t *words)
{
    json_t *pairs = json_array();
    const size_t count = order.recipe.watched ? rebuilt->control_words : CONTROL_SITES;
    for (size_t i = CONTROL_ALARM; i < count; i++) {
        if (words[i] != 0) {
            json_array_append_new(pairs, json_integer((json_int_t)i));
            json_array_append_new(pairs, json_integer(words[i]));
        }
    }
    g_autoptr(json_t) event = json_object();
    record_set_integer(event, "process", (long long)process);
    record_set_text(event, "build", rebuilt->key);
    json_object_set_new(event, "words", pairs);
    log_event("control", event);
}

void agent_note_kernel(const KernelUse *use)
{
    g_autoptr(json_t) event = json_object();
    record_set_text(event, "name", use->name);
    record_set_text(event, "module", use->module);
    record_set_integer(event, "block", (long long)use->block);
    record_set_integer(event, "registers", use->registers);
    record_set_integer(event, "usual_registers", use->usual_registers);
    record_set_text(event, "build", use->rebuilt ? use->rebuilt->key : NULL);
    record_set_text(event, "reason", use->reason);
    record_set_text(event, "remedy", use->remedy);
    record_set_flag(event, "missing", use->missing);
    record_set_flag(event, "unforeseen", use->unforeseen);
    record_set_flag(event, "from_source", use->from_source);
    record_set_flag(event, "relaxed", use->relaxed);
    record_set_flag(event, "may_flush", use->may_flush);
    log_event("kernel", event);
}

/* A forked child starts with its parent's times, which the parent will log. */
static GMutexLocker *lock_times(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    if (timed_process != getpid()) {
        timed_process = getpid();
        g_hash_table_remove_all(times);
        g_array_set_size(rows, 0);
    }
    return locker;
}

void agent_add_time(const TimedLaunch *launch)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_times();
    KernelTime *time = g_hash_table_lookup(times, launch->kernel);
    if (!time) {
        time = g_new0(KernelTime, 1);
        g_hash_table_insert(times, g_strdup(launch->kernel), time);
    }
    time->launches++;
    time->nanoseconds += launch->nanoseconds;
    if (order.recipe.watched) {
        const LaunchRow row = {launch->start, launch->grid, launch->epoch, (int32_t)process,
                               g_str_hash(launch->kernel)};
        g_array_append_val(rows, row);
    }
}

void agent_flush(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_times();
    GHashTableIter each;
    g_hash_table_iter_init(&each, times);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        const KernelTime *time = value;
        g_autoptr(json_t) event = json_object();
        record_set_text(event, "name", name);
        record_set_integer(event, "launches", time->launches);
        record_set_number(event, "seconds", 1e-9 * (double)time->nanoseconds);
        log_event("time", event);
    }
    g_hash_table_remove_all(times);
    if (rows->len > 0) {
        append(RUN_LAUNCHES, rows->data, rows->len * sizeof(LaunchRow));
        g_array_set_size(rows, 0);
    }
}

void agent_save_copy(uint64_t device_address, const void *bytes, size_t size)
{
    g_autofree char *folder = g_build_filename(order.folder, RUN_COPIES, NULL);
    copies_save(folder, device_address, bytes, size, NULL);
}
