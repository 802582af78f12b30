#include "replay/cuda/live/timing.h"

#include <cupti.h>

#include "replay/live/agent.h"

enum {
    BUFFER_BYTES = 1 << 20
};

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
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->name) {
            const bool finished = kernel->start > 0 && kernel->end > kernel->start;
            agent_add_time(&(TimedLaunch){kernel->name, epoch_of(kernel->correlationId),
                                          (uint64_t)kernel->gridId,
                                          kernel->start > 0 ? kernel->start : UINT64_MAX,
                                          finished ? kernel->end - kernel->start : 0});
        }
    }
    g_free(buffer);
    agent_flush();
}

bool timing_start(GError **error)
{
    graph_launches = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    CUptiResult result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result == CUPTI_SUCCESS) {
        result = cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
    const char *reason = "an unknown error";
    cuptiGetResultString(result, &reason);
    return result == CUPTI_SUCCESS ||
           FAIL(error, FAULT_RUN, "CUPTI cannot time the kernels, and gives %s", reason);
}

void timing_flush(bool is_last)
{
    cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}
