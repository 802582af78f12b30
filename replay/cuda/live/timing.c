#include "replay/cuda/live/timing.h"

#include "replay/cuda/kernel_records.h"
#include "replay/live/agent.h"

static GMutex lock;
static GArray *graph_launches; /* their correlation ids, which rise */

uint32_t timing_begin_epoch(uint32_t correlation)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return g_array_append_val(graph_launches, correlation)->len;
}

uint32_t timing_epoch(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    return graph_launches->len;
}

/* How many graphs had been launched by that call, counting itself. */
static uint32_t epoch_of(uint32_t correlation)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    guint low = 0;
    for (guint high = graph_launches->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(graph_launches, uint32_t, middle) <= correlation) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void take_record(const KernelRecord *record)
{
    agent_add_time(&(TimedLaunch){
        record->name, epoch_of(record->correlationId), (uint64_t)record->gridId,
        record->start > 0 ? record->start : UINT64_MAX, kernel_record_nanoseconds(record)});
}

bool timing_start(GError **error)
{
    graph_launches = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return kernel_records_start(take_record, agent_flush, error);
}

void timing_flush(bool is_last)
{
    cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}
