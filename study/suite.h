/* What a suite gives `fpmap run`. */
#ifndef STUDY_SUITE_H
#define STUDY_SUITE_H

#include "study/plan.h"
#include "study/settings.h"

typedef struct {
    const char *name;
    const char *summary;

    /* Add what it accepts in --only and --variants to a list of constant strings. */
    void (*list_names)(GPtrArray *names);
    void (*list_variants)(GPtrArray *variants);

    /* Adds the tasks that the settings select. It does not touch the device. */
    bool (*plan)(Plan *plan, const Settings *settings, const DeviceInfo *device, GError **error);
} Suite;

#endif
