/* The ieee replay: the launch untouched, judged against the recording. */
#ifndef REPLAY_BASELINE_H
#define REPLAY_BASELINE_H

#include "replay/trial.h"

/*
 * Gives the harness its sub-group size, outputs, references, time and fidelity. The trial's fields
 * say whether it is `identical`, `repeatable` and `reproduced`, with a `note` unless it is all
 * three.
 */
void baseline_run(Trial *trial, Harness *harness);

#endif
