/*
 * What the plug-ins saw in one run. Each process appends lines of JSON to RUN_LOG, and each line's
 * `event` says which of agent.h's calls made it.
 */
#ifndef REPLAY_LIVE_LOG_H
#define REPLAY_LIVE_LOG_H

#include "replay/live/order.h"

/* A run of watched code also has one of these for each launch, in RUN_LAUNCHES. */
typedef struct {
    uint64_t start;
    uint64_t grid;
    uint32_t epoch;
    int32_t process; /* its place among those of the run */
    uint64_t kernel; /* the g_str_hash of its name */
} LaunchRow;

typedef struct {
    char *name;
    long launches;
    double seconds;

    /*
     * An array of its KernelUses. Each has the fields that the struct has set, with `build`, a
     * Rebuilt's key, in place of `rebuilt`. It is empty if only its time was seen.
     */
    json_t *uses;
} KernelLog;

typedef struct {
    char *backend; /* these two are NULL if the program launched nothing */
    char *device;
    GPtrArray *kernels; /* of KernelLog, the most time first */
    double seconds;     /* of them all */
    long launches;      /* of kernels and of graphs, as the program asked for them */
    char *fault;        /* the first, or NULL */
    bool alarm;         /* quick code raised it */

    /* Of each agent_report_control: `process`, `build`, and `words`, pairs of index and value. */
    json_t *controls;
    GArray *rows; /* of LaunchRow, in order of time */
} RunLog;

bool run_log_read(const char *folder, RunLog *log, GError **error);

/* NULL if it was not launched. */
const KernelLog *run_log_kernel(const RunLog *log, const char *name);

void run_log_clear(RunLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunLog, run_log_clear)

#endif
