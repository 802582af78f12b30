/* The launches that `fpmap replay` is asked about: an array of RecordedLaunches. */
#ifndef CLI_RECORDED_H
#define CLI_RECORDED_H

#include "device/backend.h"
#include "replay/launch.h"
#include "replay/views.h"

enum {
    RECORDED_DEVICE_SIZE = 32
};

/* Checks the whole recording before anything runs, and adds at least one. */
bool recorded_read(GPtrArray *launches, const char *folder, const char *pattern, GError **error);

/* Fails, listing the names, unless some launch has an array of that name. */
bool recorded_set_type(const GPtrArray *launches, const char *name, const Fields *fields,
                       GError **error);

/*
 * A run is one device's. If `name` is empty, the first launch that can be replayed fills it in.
 * Launches for another kind of device get a refusal.
 */
bool recorded_choose_device(const GPtrArray *launches, char name[RECORDED_DEVICE_SIZE],
                            DeviceInfo *device, GError **error);

#endif
