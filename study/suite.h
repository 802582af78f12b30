/* What a suite gives `fpmap run`. */
#ifndef STUDY_SUITE_H
#define STUDY_SUITE_H

#include "study/plan.h"
#include "study/settings.h"

typedef struct {
    const char *name;
    const char *summary;

    /* Add constant strings that it accepts in --only, --variants and --formats. Each may be NULL.
     */
    void (*list_names)(GPtrArray *names);
    void (*list_variants)(GPtrArray *variants);
    void (*list_types)(GPtrArray *types);

    /* For a suite with more names than are worth listing, or NULL. */
    bool (*has_name)(const char *word);

    /* Adds the tasks that the settings select. It does not touch the device. */
    bool (*plan)(Plan *plan, const Settings *settings, const DeviceInfo *device, GError **error);
} Suite;

#endif
