/* One device, from a request to its RUN and its report. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "cli/request.h"
#include "core/rank.h"
#include "study/plan.h"

typedef struct {
    const DeviceInfo *device;
    const char *folder; /* NULL for a new one */
    const char
        *whole;       /* if it is one of several, the folder of them all; it then prints no table */
    const Rank *rank; /* or NULL */
    bool unkept;      /* its folder is only scratch */
} Measurement;

bool measure_device(Request *request, const Measurement *measurement, GError **error);

typedef void PlanQuestion(Plan *plan, const Request *request, const DeviceInfo *device);

/*
 * For the commands that answer one question, and leave a RUN only if they are given --out. The
 * records have the command as their suite. It fails if they aim at a tolerance, and none meets it.
 */
bool measure_question(Request *request, const char *command, PlanQuestion *plan_question,
                      GError **error);

/* Makes runs/DATE-DEVICE. */
char *measure_new_folder(const DeviceInfo *device);

#endif
