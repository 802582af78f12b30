/* The fpmap program, run as a user runs it. */
#ifndef TESTS_SUPPORT_INVOKE_H
#define TESTS_SUPPORT_INVOKE_H

#include <sys/resource.h>

#include "core/run.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *const *arguments;
    const char *const *environment; /* pairs of a name and its value */
    const char *folder;             /* to run in */
    rlim_t file_size_limit;
} Invocation;

typedef struct {
    int status; /* the exit status, or minus the signal */
    char *output;
    char *errors;
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Fails the test unless it ends with that status. */
Outcome invoke(Invocation invocation, int status);

/* In a process group of its own, as a shell would start it. */
GPid invoke_in_background(Invocation invocation);

/* Returns what Outcome's status would be. */
int invoke_wait(GPid process);

/* Fails the test unless every line of a run is whole, no id is repeated, and all is done. */
void require_complete_run(const char *folder);

#endif
