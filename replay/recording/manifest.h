/* The start and the end of a recording, as `fpmap record` sees to them. */
#ifndef REPLAY_RECORDING_MANIFEST_H
#define REPLAY_RECORDING_MANIFEST_H

#include "core/fault.h"
#include "core/record.h"

/* Readies a folder for the recorders. It refuses one that holds a launch or is being recorded. */
bool manifest_begin(const char *folder, GError **error);

/* Undoes that, for a program that could not be started. */
void manifest_abandon(const char *folder);

/*
 * Writes recording.json for a program that has ended, and gives it: `command`; `exit_status` or
 * `signal`; `seen`, a count of all launches; `kernels` {name, launches, time_share}; `launches`
 * {number, kernel, time_share}; `refusals` {number, kernel, time_share, cause, reason}; and
 * `bytes`. A `time_share` is the kernel's, and is there if any was timed. If the launches were
 * `typical`, only a kernel that has none saved has a refusal, which is its last.
 */
json_t *manifest_finish(const char *folder, char *const *command, int wait_status, bool typical,
                        GError **error);

#endif
