/*
 * How much of the program the replayed launches are.
 *
 * A launch that passes says nothing of the kernel's other launches. They have other inputs, and if
 * each reads what the last one wrote, their errors add up. So a verdict can be "met" only if every
 * launch of each replayed kernel is there, and every launch between those too, and if no errors may
 * pass between them by way of the host. Naming one launch's own folder asks about that launch
 * alone.
 */
#ifndef REPLAY_COVERAGE_H
#define REPLAY_COVERAGE_H

#include "core/record.h"

typedef struct {
    long of_kernel; /* launches that the program made; both are 0 if that is not known */
    long of_program;
    bool alone;   /* the user asked about this launch only */
    char *gap;    /* what is missing, or NULL... */
    char *remedy; /* ...and the commands that would settle it */
} Coverage;

/* Fills in that of each RecordedLaunch, which were read from `folder` and are in order. */
void coverage_assess(const GPtrArray *launches, const char *folder);

void coverage_record(const Coverage *coverage, json_t *record);
void coverage_clear(Coverage *coverage);

#endif
