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

typedef bool PlanQuestion(Plan *plan, const Request *request, const DeviceInfo *device,
                          GError **error);

/* Acts on the records, and fails if they do not meet what was asked. */
typedef bool Conclude(const Request *request, const Run *run, GError **error);

/*
 * For the commands that answer one question on one device, and leave a RUN only if they are given
 * --out. The records have the command as their suite. `conclude` may be NULL.
 */
bool measure_question(Request *request, const char *command, PlanQuestion *plan_question,
                      Conclude *conclude, GError **error);

/* Makes plans and carries them out, each in the light of the records so far. */
typedef bool Conduct(const Request *request, const Execution *execution, GError **error);

/* The same, for a search. What a failed record means is for `conclude` to say. */
bool measure_rounds(Request *request, const char *command, Conduct *conduct, Conclude *conclude,
                    GError **error);

/* The same, for code that comes with its device. The Execution has no toolchain. */
bool measure_compiled(Request *request, const char *command, const DeviceInfo *device,
                      Conduct *conduct, Conclude *conclude, GError **error);

/* Makes runs/DATE-DEVICE. */
char *measure_new_folder(const DeviceInfo *device);

#endif
