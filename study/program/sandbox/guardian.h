/*
 * The guardian: a process that starts each run, saves and restores the files, and ends the run's
 * processes. It outlives fpmap, so it finishes that work even if fpmap is killed.
 */
#ifndef STUDY_PROGRAM_SANDBOX_GUARDIAN_H
#define STUDY_PROGRAM_SANDBOX_GUARDIAN_H

#include <sys/types.h>

#include "core/fault.h"

/* Its last act is to remove `scratch`, in which `work` is the folder for fpmap's own use. */
bool guardian_start(const char *scratch, const char *work, pid_t *process, int *channel,
                    GError **error);

#endif
