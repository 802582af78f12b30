/* `fpmap exec` after its first run: the other runs, and the records of suite `exec`. */
#ifndef REPLAY_LIVE_EXEC_H
#define REPLAY_LIVE_EXEC_H

#include "device/backend.h"
#include "replay/live/runs.h"
#include "replay/sink.h"

/* How many runs it foresees in all, before it has made any. */
int exec_count_runs(const ExecRequest *request);

/* `marked` gets the program's output with its meaningless digits marked, or stays NULL. */
bool exec_study(Runs *runs, const DeviceInfo *device, Sink sink, bool colour, char **marked,
                GError **error);

#endif
