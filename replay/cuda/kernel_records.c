#include "replay/cuda/kernel_records.h"

enum {
    BUFFER_BYTES = 1 << 20
};

static void (*take_record)(const KernelRecord *record);
static void (*after_batch)(void);

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = g_malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context G_GNUC_UNUSED, uint32_t stream G_GNUC_UNUSED,
                                 uint8_t *buffer, size_t size G_GNUC_UNUSED, size_t used)
{
    for (CUpti_Activity *record = NULL;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        const KernelRecord *kernel = (const KernelRecord *)(void *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->name) {
            take_record(kernel);
        }
    }
    g_free(buffer);
    if (after_batch) {
        after_batch();
    }
}

bool kernel_records_start(void (*take)(const KernelRecord *record), void (*end_batch)(void),
                          GError **error)
{
    take_record = take;
    after_batch = end_batch;
    CUptiResult result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result == CUPTI_SUCCESS) {
        result = cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
    if (result != CUPTI_SUCCESS) {
        const char *reason = "an unknown error";
        cuptiGetResultString(result, &reason);
        return FAIL(error, FAULT_RUN, "CUPTI cannot time kernels, and gives %s", reason);
    }
    return true;
}
