/*
 * Two more runs that a verdict on an OpenCL program may need. Each can only turn it to "not shown".
 *
 * OpenCL C is rewritten as clang builds it, and the driver's build may mean something else. So a
 * miss is checked against clang's build with nothing rewritten. And under relaxed math a real build
 * in float may have coarse math functions and no subnormals, so "met" must survive those too.
 */
#ifndef REPLAY_LIVE_OPENCL_CHECKS_H
#define REPLAY_LIVE_OPENCL_CHECKS_H

#include "replay/live/outcome.h"

/* After outcome_judge. `control` starts as zeros, and keeps its run for the other modes. */
bool opencl_check_outcome(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error);

#endif
