#include "replay/cuda/activity.h"

#include <stdlib.h>
#include <unistd.h>

#include <cupti.h>

#include "replay/recording/recorder.h"

enum {
    BUFFER_BYTES = 1 << 20
};

static pid_t timed_process;
static GMutex lock;
static GArray *switches; /* the correlation ids at which trials began and ended, in turn */

void activity_note_launch(uint32_t correlation, bool is_trial)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (switches && switches->len % 2 != is_trial) {
        g_array_append_val(switches, correlation);
    }
}

static bool was_trial(uint32_t correlation)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    guint count = switches->len;
    while (count > 0 && g_array_index(switches, uint32_t, count - 1) > correlation) {
        count--;
    }
    return count % 2 == 1;
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = g_malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

/* Later versions of the record only add fields at its end. */
static void CUPTIAPI take_buffer(CUcontext context G_GNUC_UNUSED, uint32_t stream G_GNUC_UNUSED,
                                 uint8_t *buffer, size_t size G_GNUC_UNUSED, size_t used)
{
    for (CUpti_Activity *record = NULL;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)(void *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->name &&
            kernel->start > 0 && kernel->end > kernel->start && !was_trial(kernel->correlationId)) {
            recorder_add_time(kernel->name, kernel->end - kernel->start);
        }
    }
    g_free(buffer);
}

void activity_flush(void)
{
    if (timed_process == getpid()) {
        cuptiActivityFlushAll(0);
    }
}

static void flush_at_exit(void)
{
    if (timed_process == getpid()) {
        cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    }
}

bool activity_start(GError **error)
{
    switches = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    CUptiResult result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result == CUPTI_SUCCESS) {
        result = cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
    if (result != CUPTI_SUCCESS) {
        const char *reason = "an unknown error";
        cuptiGetResultString(result, &reason);
        return FAIL(error, FAULT_RUN, "CUPTI gives %s", reason);
    }
    timed_process = getpid();
    return atexit(flush_at_exit) == 0 || FAIL(error, FAULT_RUN, "atexit failed");
}
