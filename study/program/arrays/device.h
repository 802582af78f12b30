/* What the runs show of the arrays that the first one copied back from the device, and their
 * judging. */
#ifndef STUDY_PROGRAM_ARRAYS_DEVICE_H
#define STUDY_PROGRAM_ARRAYS_DEVICE_H

#include "study/program/copies.h"
#include "study/program/findings.h"

typedef struct DeviceFacts DeviceFacts;

/* It borrows the spec, these copies, and those of device_add_unmodified. */
DeviceFacts *device_new(const Copies *first, const AnswerSpec *spec);

void device_add_unmodified(DeviceFacts *facts, const Copies *other);

/* Of a rewritten run. */
void device_observe(DeviceFacts *facts, const Copies *other, bool ended_well);

/* Whether unmodified runs differ in an array; and whether any runs do. */
bool device_jitters(const DeviceFacts *facts);
bool device_depends(const DeviceFacts *facts);

/* `samples` has each one's Copies. */
void device_compare(const DeviceFacts *facts, const GPtrArray *samples, Findings *findings);

/* As baseline_find_not_finite. `type` may be NULL. */
char *device_find_not_finite(const Copies *copies, const Format *type, bool only_nan);

void device_free(DeviceFacts *facts);

#endif
