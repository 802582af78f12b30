/* The launches that `fpmap replay` is asked about: an array of Subjects. */
#ifndef CLI_SUBJECTS_H
#define CLI_SUBJECTS_H

#include "device/backend.h"
#include "replay/subject.h"
#include "replay/views.h"

enum {
    SUBJECTS_DEVICE_SIZE = 32
};

/* Checks the whole recording before anything runs, and adds at least one. */
bool subjects_read(GPtrArray *subjects, const char *folder, const char *pattern, GError **error);

/* Fails, listing the names, unless some launch has an array of that name. */
bool subjects_set_type(const GPtrArray *subjects, const char *name, const Fields *fields,
                       GError **error);

/*
 * A run is one device's. If `name` is empty, the first launch that can be replayed fills it in.
 * Launches for another kind of device get a refusal.
 */
bool subjects_choose_device(const GPtrArray *subjects, char name[SUBJECTS_DEVICE_SIZE],
                            DeviceInfo *device, GError **error);

#endif
