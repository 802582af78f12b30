/* Where in the code a trial's error comes from. */
#ifndef REPLAY_BLAME_H
#define REPLAY_BLAME_H

#include "replay/trial.h"

/*
 * Adds to the trial's fields: `first_nonfinite` and `nonfinite_sites` if any site makes an infinity
 * or a NaN, and `blame` if there is more error than the tolerance allows.
 */
bool blame_trial(Trial *trial, Harness *harness, GError **error);

#endif
