/* CUPTI's activity records of kernels, which say when each ran. */
#ifndef REPLAY_CUDA_KERNEL_RECORDS_H
#define REPLAY_CUDA_KERNEL_RECORDS_H

#include <cupti.h>

#include "core/fault.h"

/* Later versions of the record only add fields at its end. */
typedef CUpti_ActivityKernel9 KernelRecord;

/* Any thread may be given a record. `end_batch` follows each buffer of them, and may be NULL. */
bool kernel_records_start(void (*take)(const KernelRecord *record), void (*end_batch)(void),
                          GError **error);

/* 0 for a kernel that had not finished. */
static inline uint64_t kernel_record_nanoseconds(const KernelRecord *record)
{
    return record->start > 0 && record->end > record->start ? record->end - record->start : 0;
}

#endif
