/*
 * More runs that a verdict may need. Each can only turn it to "not shown".
 *
 * What is rewritten may not be what the driver ran: it is clang's build of OpenCL C, or PTX for an
 * older GPU. So a miss is checked against that code with nothing rewritten, and so is any run that
 * breaks. A kernel may copy other data as doubles, so a gross miss is checked with copies left
 * unrounded. And under relaxed math a real build in float may have coarse math functions and no
 * subnormals, so "met" must survive those too.
 */
#ifndef REPLAY_LIVE_CHECKS_H
#define REPLAY_LIVE_CHECKS_H

#include "replay/live/outcome.h"

/* After outcome_judge. `control` starts as zeros, and keeps its run for the other modes. */
bool checks_make(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error);

#endif
