/* The processes of a run. The guardian adopts every orphan among them, so none can slip away. */
#ifndef STUDY_PROGRAM_SANDBOX_PROCESSES_H
#define STUDY_PROGRAM_SANDBOX_PROCESSES_H

#include <signal.h>
#include <sys/resource.h>

#include "core/fault.h"

typedef struct {
    sigset_t usual_mask; /* these two are fpmap's, for the program to inherit */
    struct rlimit usual_file_limit;
    int exits; /* readable when a child has ended */

    GPid program; /* the run's first process, and its process group */
    bool has_ended;
    int wait_status;
} Processes;

/* Once, in the guardian, with all signals blocked. The caller sets `usual_mask`. */
bool processes_prepare(Processes *processes, GError **error);

/* In a session of its own, so that its `kill 0` does not reach fpmap. */
bool processes_start(Processes *processes, char **command, const char *directory,
                     char **environment, const int *streams, GError **error);

/* Collects those that have ended, and says whether any is left. */
bool processes_remain(Processes *processes);

bool processes_kill_all(Processes *processes, GError **error);

#endif
