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
 * `signal`; `seen`, a count of all launches; `kernels` {name, launches}; `launches` {number,
 * kernel}; `refusals` {number, kernel, reason}; and `bytes`.
 */
json_t *manifest_finish(const char *folder, char *const *command, int wait_status, GError **error);

#endif
