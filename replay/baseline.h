/* The ieee replay: the launch untouched, judged against the recording. */
#ifndef REPLAY_BASELINE_H
#define REPLAY_BASELINE_H

#include "replay/trial.h"

/*
 * Gives the testbed its sub-group size, outputs, references and time. The trial's fields say
 * whether it is `identical` and `repeatable`, with a `note` if it is not both.
 */
void baseline_run(Trial *trial, Testbed *testbed);

#endif
