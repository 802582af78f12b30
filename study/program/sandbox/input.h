/*
 * Our standard input, given to every run. A file is rewound. A pipe or a terminal is read only as
 * fast as a run takes it, and what has been read is kept for the later runs.
 */
#ifndef STUDY_PROGRAM_SANDBOX_INPUT_H
#define STUDY_PROGRAM_SANDBOX_INPUT_H

#include <poll.h>
#include <sys/types.h>

#include "core/fault.h"

typedef struct {
    bool is_terminal;
    off_t start;   /* where a file stood at first, or -1 */
    int history;   /* what has been read from a pipe or a terminal, or -1 */
    off_t size;    /* of the history */
    bool is_whole; /* its end has been read */
    unsigned runs;

    int pipe[2]; /* to this run; we hold both ends, so writing never raises SIGPIPE */
    off_t given;
} SharedInput;

bool shared_input_open(SharedInput *input, const char *scratch, GError **error);
void shared_input_close(SharedInput *input);

/* The descriptor for a run to read, which stays ours; or -1. */
int shared_input_begin(SharedInput *input, GError **error);

/* What to wait for before shared_input_advance, which does not block then. */
struct pollfd shared_input_awaited(SharedInput *input);
bool shared_input_advance(SharedInput *input, GError **error);

void shared_input_end(SharedInput *input);

#endif
