/* One device, from a request to its RUN and its report. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "cli/request.h"
#include "core/rank.h"
#include "device/backend.h"

typedef struct {
    const DeviceInfo *device;
    const char *folder; /* NULL for a new one */
    const char
        *whole;       /* if it is one of several, the folder of them all; it then prints no table */
    const Rank *rank; /* or NULL */
} Measurement;

bool measure_device(Request *request, const Measurement *measurement, GError **error);

/* Makes runs/DATE-DEVICE. */
char *measure_new_folder(const DeviceInfo *device);

#endif
