/*
 * Runs a user's program many times, each from the files as they were at the start, and leaves them
 * as one chosen run did. docs/methods/sandbox.md has the method and its limits.
 */
#ifndef STUDY_PROGRAM_SANDBOX_H
#define STUDY_PROGRAM_SANDBOX_H

#include "core/fault.h"

/* A run is stopped when its standard output or its standard error grows past this. */
enum {
    SANDBOX_OUTPUT_LIMIT_MIB = 256
};

typedef struct Sandbox Sandbox;

/* Why a run must end now, or NULL. The text is copied. */
typedef const char *(*RunWatcher)(double seconds, void *context);

typedef struct {
    char **command;
    const char *directory; /* NULL: the current one */
    char **environment;    /* all of it; NULL: ours */
    const char *folder;    /* inside sandbox_folder(), one for each run; made if it is missing */
    char **files;          /* to copy out, relative to `directory`; NULL, or ends with NULL */
    bool is_kept;          /* the user's files end as this run leaves them; at most one run */
    bool echo;             /* also pass its output on to our standard error, as it comes */
    RunWatcher must_stop;  /* asked about every 50 ms; may be NULL */
    void *context;
} RunRequest;

typedef struct {
    int exit_status; /* 0 if a signal ended it */
    int signal;      /* 0 if it exited, or was stopped */
    char *stopped;   /* why it was ended early, or NULL */
    double seconds;
    GBytes *standard_output;
    GBytes *standard_error;
    /* For each of the request's files, the path of a copy, or NULL if this run did not write it. */
    GPtrArray *files;
    /* NULL, or a sentence for the user on what the run may have changed that was not undone. */
    char *not_undone;
} RunResult;

/* Call it before any thread is started: it forks. */
Sandbox *sandbox_open(GError **error);

/* Scratch space, in which nothing is undone. It is removed when the sandbox is closed. */
const char *sandbox_folder(const Sandbox *sandbox);

/* What later runs write in this folder stays too. */
void sandbox_exempt(Sandbox *sandbox, const char *folder);

/*
 * A program that fails, crashes or is stopped is a result. The errors are a program that cannot be
 * started (FAULT_INPUT), an interrupt, and files that cannot be saved or put back. The result needs
 * clearing either way.
 */
bool sandbox_run(Sandbox *sandbox, const RunRequest *request, RunResult *result, GError **error);

void run_result_clear(RunResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunResult, run_result_clear)

/*
 * Leaves the user's files as the kept run did, and frees the sandbox, which may be NULL. The same
 * happens to the files if this process dies first.
 */
bool sandbox_close(Sandbox *sandbox, GError **error);

#endif
