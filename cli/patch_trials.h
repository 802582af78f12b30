/* The first runs of `fpmap patch`, which also find the files that are part of the answer. */
#ifndef CLI_PATCH_TRIALS_H
#define CLI_PATCH_TRIALS_H

#include "replay/live/trials.h"

/* As trials_open. If the request does not say what the answer is, the files written are added. */
bool patch_open_trials(Trials *trials, ExecRequest *request, const GPtrArray *commands,
                       GError **error);

#endif
