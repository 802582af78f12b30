/* The user's program, run as a shell would run it: with our input, output and other files. */
#ifndef REPLAY_RECORDING_PROGRAM_H
#define REPLAY_RECORDING_PROGRAM_H

#include "core/fault.h"

/*
 * Waits for it to end, and fails only if it cannot be started. Signals are passed on to it; an
 * interrupt also reaches this process, afterwards.
 */
bool program_run(char **command, char **environment, int *wait_status, GError **error);

#endif
