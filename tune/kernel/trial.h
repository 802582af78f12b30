/* One run of a user's kernel: launched, timed, and held against the reference. */
#ifndef TUNE_KERNEL_TRIAL_H
#define TUNE_KERNEL_TRIAL_H

#include "tune/kernel/tuning.h"

typedef struct {
    const Tuning *tuning;
    Assignment assignment;
} TrialJob;

/* Each task's data is a TrialJob. */
Measure trial_candidate;

/* The job has the narrower of the two formats, in which the helper runs with noise. */
Measure trial_reference;

#endif
