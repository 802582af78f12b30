/*
 * Keeps another process's work on the GPU out of every timing. A worker measures one device, so it
 * has one watch, which is global. While none is on, as on the CPU, work is simply run.
 */
#ifndef STUDY_CONTENTION_H
#define STUDY_CONTENTION_H

#include "device/device.h"
#include "study/timing.h"

typedef struct {
    const Device *device;
    const Program *sentinel;           /* from device/sentinel.h; NULL leaves the watch off */
    void (*waiting)(const void *data); /* called often while the watch waits for a free GPU */
    const void *data;
} Watch;

void contention_start(Watch watch);
bool contention_stop(GError **error);

/* Before each row. One that is measured on the host is not `watched`. */
void contention_begin_row(bool watched);

/* Why this row's timing was given up, or NULL. Whatever the row then returns, it must not stand. */
const char *contention_reason(void);

/*
 * Runs the work and gives its time. If another process may have added to that, it waits until the
 * GPU is free and runs the work again. It fails if that would take too long.
 */
bool contention_run(Timed timed, int trips, double *seconds, GError **error);

/* Between the launches of such work, if it is long, so that what disturbs any of them is seen. */
bool contention_look(GError **error);

/* After work that took `seconds` and cannot be run again. It fails if that was disturbed. */
bool contention_check(double seconds, GError **error);

#endif
