/*
 * `fpmap exec --nan`: where the first NaN or infinity that reaches a program's answer was born.
 * docs/methods/nan.md has the method.
 */
#ifndef REPLAY_LIVE_NAN_H
#define REPLAY_LIVE_NAN_H

#include "replay/live/runs.h"

/*
 * Call it after runs_open. `mode` is ieee, or one of --as, and `inspected` is reach_inspect's.
 *
 * It fills in `record`, which the caller made (suite `exec`, name `nan`), with the fields that
 * docs/records.md lists. The `verdict` is "met" if it is shown that none lasts, so the exit status
 * is verdict_conclude(verdict_of(record)). report/exec/nan.h puts the record into words.
 */
bool nan_find(Runs *runs, const Mode *mode, const json_t *inspected, json_t *record,
              GError **error);

#endif
