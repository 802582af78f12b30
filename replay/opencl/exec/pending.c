#include "replay/opencl/exec/pending.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "replay/live/agent.h"
#include "replay/opencl/layer/profiling.h"
#include "replay/opencl/layer/waiting.h"

enum {
    LAUNCHES_BETWEEN_LOOKS = 256, /* for a program that does not wait */
    MOST_INCOMPLETE = 64,         /* that one look passes over, so that a long queue stays cheap */
};

typedef struct {
    cl_event event;

    /* Of a launch. */
    TimedLaunch launch;
    Twin *listened;

    /* Of a copy. */
    uint64_t address;
    void *bytes;
    size_t size;
} Pending;

/* Any thread adds to `added`. One at a time moves those to `waiting`, and asks the driver. */
static GMutex added_lock;
static GQueue added = G_QUEUE_INIT;
static GMutex waiting_lock;
static GQueue waiting = G_QUEUE_INIT;
static atomic_long launches;
static atomic_int owner; /* the process whose events these are, and not its forked child */

static void add(Pending pending)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&added_lock);
    g_queue_push_tail(&added, g_memdup2(&pending, sizeof pending));
}

static void take_added(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&added_lock);
    while (added.head) {
        g_queue_push_tail_link(&waiting, g_queue_pop_head_link(&added));
    }
}

/* A device's clock is its own, so the start is counted from when the host enqueued it. */
static void report_launch(Pending *pending, GHashTable *listened)
{
    cl_event event = pending->event;
    pending->launch.start +=
        profiling_between(event, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START);
    pending->launch.nanoseconds =
        profiling_between(event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END);
    agent_add_time(&pending->launch);
    if (pending->listened) {
        g_hash_table_insert(listened, pending->listened, pending->listened);
    }
}

/* False if it has yet to end. */
static bool report(Pending *pending, GHashTable *listened)
{
    const cl_int progress = waiting_progress(pending->event);
    if (progress > CL_COMPLETE) {
        return false;
    }
    if (!pending->bytes) {
        report_launch(pending, listened);
    } else if (progress == CL_COMPLETE) {
        agent_save_copy(pending->address, pending->bytes, pending->size);
    }
    next->clReleaseEvent(pending->event);
    g_free(pending->bytes);
    g_free(pending);
    return true;
}

static void release_twin(void *twin)
{
    twin_unref(twin);
}

/* Until the end, copies are saved in the order of their calls, which is the same in every run. */
static void collect(bool is_last)
{
    g_autoptr(GHashTable) listened = g_hash_table_new_full(NULL, NULL, NULL, release_twin);
    bool copy_is_due = true;
    int incomplete = 0;
    take_added();
    for (GList *link = waiting.head, *after; link && (is_last || incomplete < MOST_INCOMPLETE);
         link = after) {
        Pending *pending = link->data;
        const bool is_copy = pending->bytes != NULL;
        after = link->next;
        if ((!is_copy || copy_is_due) && report(pending, listened)) {
            g_queue_delete_link(&waiting, link);
        } else {
            copy_is_due &= !is_copy || is_last;
            incomplete++;
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, listened);
    for (void *twin; g_hash_table_iter_next(&each, &twin, NULL);) {
        twin_listen(twin);
    }
    agent_flush();
}

void pending_collect(void)
{
    if (owner == getpid() && !waiting_is_in_callback()) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&waiting_lock);
        collect(false);
    }
}

static void collect_at_exit(void)
{
    if (owner == getpid() && !waiting_is_in_callback()) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&waiting_lock);
        collect(true);
    }
}

/* The driver has set its own handlers by the first launch, so ours runs while it still works. */
void pending_add_launch(cl_event event, const char *name, long number, Twin *twin)
{
    const long before = launches++;
    if (before == 0) {
        owner = getpid();
        if (atexit(collect_at_exit) != 0) {
            g_autoptr(GError) error = NULL;
            FAULT_SET(&error, FAULT_RUN, "the OpenCL layer cannot follow the process to its end");
            agent_fault(error);
        }
    }
    const TimedLaunch launch = {name, (uint32_t)number,
                                .start = (uint64_t)g_get_monotonic_time() * 1000};
    const bool listens = twin && agent_listens(twin_rebuilt(twin));
    add((Pending){event, launch, .listened = listens ? twin_ref(twin) : NULL});
    if (before % LAUNCHES_BETWEEN_LOOKS == LAUNCHES_BETWEEN_LOOKS - 1) {
        pending_collect();
    }
}

void pending_add_copy(cl_event event, uint64_t address, void *bytes, size_t size)
{
    add((Pending){event, .address = address, .bytes = bytes, .size = size});
}

bool pending_has_launched(void)
{
    return launches > 0;
}
