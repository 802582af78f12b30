/* One device, from a request to its RUN and its report. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "cli/request.h"
#include "core/rank.h"
#include "core/run.h"
#include "study/execute.h"

typedef struct {
    const DeviceInfo *device;
    const char *folder; /* NULL for a new one */
    const char
        *whole;       /* if it is one of several, the folder of them all; it then prints no table */
    const Rank *rank; /* or NULL */
    const char *question; /* a digest of what was asked, which --resume must ask again; or NULL */
} Measurement;

bool measure_device(Request *request, const Measurement *measurement, GError **error);

/* Its steps, which cli/question.h takes too. A NULL `folder` keeps the records in memory alone. */
Journal *measure_begin(const Request *request, const Measurement *measurement,
                       const Toolchain *toolchain, const Plan *plan, const char *folder,
                       GError **error);
bool measure_echo(const json_t *record, GError **error);
bool measure_finish(const Request *request, const Measurement *measurement, const Run *run,
                    const char *folder, GError **error);
bool measure_check_outcome(const Run *run, const char *advice, GError **error);

/* Adds to an error the command that finishes the run. */
void measure_advise_resuming(const Request *request, const char *folder, GError **error);

/* Makes runs/DATE-DEVICE. */
char *measure_new_folder(const DeviceInfo *device);

#endif
