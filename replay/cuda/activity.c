#include "replay/cuda/activity.h"

#include <stdlib.h>
#include <unistd.h>

#include "replay/cuda/kernel_records.h"
#include "replay/recording/recorder.h"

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

static void take_record(const KernelRecord *record)
{
    if (kernel_record_nanoseconds(record) > 0 && !was_trial(record->correlationId)) {
        recorder_add_time(record->name, kernel_record_nanoseconds(record));
    }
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
    if (!kernel_records_start(take_record, NULL, error)) {
        return false;
    }
    timed_process = getpid();
    return atexit(flush_at_exit) == 0 || FAIL(error, FAULT_RUN, "atexit failed");
}
