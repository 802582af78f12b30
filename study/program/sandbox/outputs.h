/* What a run has written: the files that were asked for, and any that changed out of our sight. */
#ifndef STUDY_PROGRAM_SANDBOX_OUTPUTS_H
#define STUDY_PROGRAM_SANDBOX_OUTPUTS_H

#include <time.h>

#include "study/program/sandbox/watch.h"

/* Before the run. It saves them now, so they are undone even if their writer cannot be watched. */
GArray *outputs_expect(char **files, const char *directory, Watch *watch, GError **error);

/* Copies into `folder` those that the run wrote. Gives each one's copy, or "". */
char **outputs_collect(const GArray *outputs, const char *folder, const Watch *watch,
                       GError **error);

/* A file in the directory that has changed since then with no notice, or NULL. It looks briefly. */
char *outputs_find_unseen(const char *directory, struct timespec since, const Watch *watch);

#endif
