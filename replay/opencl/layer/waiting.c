#include "replay/opencl/layer/waiting.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum {
    USER_EVENT_SECONDS = 2, /* time for another thread to complete one */
    GATE_SECONDS = 60,
    POLL_MICROSECONDS = 500,
};

typedef struct {
    void (*notify)(cl_event, cl_int, void *);
    void *data;
} Callback;

static GMutex lock;
static GHashTable *incomplete; /* user events */
static _Thread_local int callback_depth;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static atomic_bool gate_was_forced;

static cl_event create_user_event(cl_context context, cl_int *status)
{
    cl_event event = next->clCreateUserEvent(context, status);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (event) {
        g_hash_table_add(incomplete, event);
    }
    return event;
}

static cl_int complete_user_event(cl_event event, cl_int outcome)
{
    g_mutex_lock(&lock);
    if (outcome <= CL_COMPLETE) {
        g_hash_table_remove(incomplete, event);
    }
    g_mutex_unlock(&lock);
    return next->clSetUserEventStatus(event, outcome);
}

bool waiting_has_user_events(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return g_hash_table_size(incomplete) > 0;
}

static void call_back(cl_event event, cl_int status, void *data)
{
    g_autofree Callback *callback = data;
    callback_depth++;
    callback->notify(event, status, callback->data);
    callback_depth--;
}

bool waiting_is_in_callback(void)
{
    return callback_depth > 0;
}

cl_int waiting_progress(cl_event event)
{
    cl_int progress = CL_QUEUED;
    const cl_int status = next->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                               sizeof progress, &progress, NULL);
    return status == CL_SUCCESS ? progress : status;
}

static cl_int set_callback(cl_event event, cl_int moment, void (*notify)(cl_event, cl_int, void *),
                           void *data)
{
    Callback *callback = g_new(Callback, 1);
    *callback = (Callback){notify, data};
    const cl_int status =
        next->clSetEventCallback(event, moment, notify ? call_back : NULL, callback);
    if (status != CL_SUCCESS) {
        g_free(callback);
    }
    return status;
}

/* Nothing tells what a command is waiting for, but one that has started is past it. */
static bool wait_for_start(cl_event event, GError **error)
{
    const gint64 deadline = g_get_monotonic_time() + (gint64)USER_EVENT_SECONDS * G_USEC_PER_SEC;
    while (waiting_has_user_events() && waiting_progress(event) > CL_RUNNING) {
        if (g_get_monotonic_time() > deadline) {
            return FAIL(error, FAULT_RUN,
                        "it seems to wait for a user event that is not complete yet: complete that "
                        "before the launch is enqueued, or choose another launch with --skip");
        }
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

bool waiting_finish(cl_command_queue queue, cl_event event, GError **error)
{
    const bool finished = opencl_check(next->clFlush(queue), "flush a queue", error) &&
                          wait_for_start(event, error) &&
                          opencl_check(next->clWaitForEvents(1, &event), "finish a command", error);
    next->clReleaseEvent(event);
    return finished;
}

static struct timespec gate_deadline(void)
{
    return (struct timespec){.tv_sec = time(NULL) + (callback_depth > 0 ? 0 : GATE_SECONDS)};
}

bool gate_enter(void)
{
    const struct timespec deadline = gate_deadline();
    const bool entered = pthread_rwlock_timedrdlock(&gate, &deadline) == 0;
    if (!entered) {
        gate_was_forced = true;
    }
    return entered;
}

void gate_leave(bool entered)
{
    if (entered) {
        pthread_rwlock_unlock(&gate);
    }
}

bool gate_close(GError **error)
{
    const struct timespec deadline = gate_deadline();
    if (callback_depth > 0) {
        return FAIL(error, FAULT_RUN,
                    "it was enqueued from an event's callback, where nothing may wait: enqueue it "
                    "from one of the program's own threads");
    }
    if (pthread_rwlock_timedwrlock(&gate, &deadline) != 0) {
        return FAIL(error, FAULT_RUN,
                    "another thread's launch took over %d seconds: choose one with --kernel",
                    GATE_SECONDS);
    }
    gate_was_forced = false;
    return true;
}

void gate_open(void)
{
    pthread_rwlock_unlock(&gate);
}

bool gate_check(GError **error)
{
    return !gate_was_forced ||
           FAIL(error, FAULT_RUN,
                "a callback or another thread launched a kernel or freed memory while it was being "
                "saved: choose another launch with --skip, or run a smaller problem");
}

void waiting_install(cl_icd_dispatch *table)
{
    incomplete = g_hash_table_new(NULL, NULL);
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = complete_user_event;
    table->clSetEventCallback = set_callback;
}
