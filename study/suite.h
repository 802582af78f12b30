/* What a suite gives `fpmap run`. */
#ifndef STUDY_SUITE_H
#define STUDY_SUITE_H

#include "study/plan.h"
#include "study/settings.h"

typedef struct {
    const char *name;
    const char *summary;

    /* What it accepts in --only and --variants. Each list ends with NULL, or is NULL. */
    const char *const *names;
    const char *const *variants;

    /* These add more constant strings to those, and to what --formats takes. Each may be NULL. */
    void (*list_names)(GPtrArray *names);
    void (*list_variants)(GPtrArray *variants);
    void (*list_types)(GPtrArray *types);

    /* For a suite with more names than are worth listing, or NULL. */
    bool (*has_name)(const char *word);

    /* Adds the tasks that the settings select. It does not touch the device. */
    bool (*plan)(Plan *plan, const Settings *settings, const DeviceInfo *device, GError **error);
} Suite;

/* Adds a list of constant strings, which ends with NULL or is NULL. */
static inline void suite_add_words(GPtrArray *list, const char *const *words)
{
    for (; words && *words; words++) {
        g_ptr_array_add(list, (char *)*words);
    }
}

#endif
