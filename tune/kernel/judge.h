/* The verdict on one assignment of formats, and on whether the reference can be trusted. */
#ifndef TUNE_KERNEL_JUDGE_H
#define TUNE_KERNEL_JUDGE_H

#include "tune/kernel/tuning.h"

/* Each takes a Deviation for every argument. That of one which is not checked has no values. */

/* Records the worst array's errors, and with a tolerance the verdict. */
void tune_judge_candidate(const Tuning *tuning, const Assignment *assignment,
                          const Deviation *arrays, json_t *record);

/* How closely the noisy run must agree with the reference: far inside the user's tolerance. */
Tolerance tune_agreement(const Tuning *tuning);

/*
 * Records how far the two runs differ, and `settled` if they agree normwise. If some values near
 * zero still do not, `atol_needed` is the --atol that makes them unimportant.
 */
void tune_judge_reference(const Tuning *tuning, const Assignment *noisy, const Deviation *arrays,
                          json_t *record);

#endif
