/*
 * Whether the unmodified replay is the launch that was recorded.
 *
 * It is if the two are identical. Otherwise they must differ only in the last half of their bits,
 * and there must be a cause for that: atomics, whose order varies, or another device.
 */
#ifndef REPLAY_FIDELITY_H
#define REPLAY_FIDELITY_H

#include "replay/trial.h"

/* Of the ieee trial, which has its scores against the recording, `identical` and `repeatable`. */
Fidelity fidelity_assess(const Trial *trial, const Harness *harness);

/*
 * The ieee replay runs the program's own binary, or the device's build of its OpenCL C. Modes
 * rewrite PTX, or clang's build. Under a tolerance, this checks that those are the same kernel.
 */
void fidelity_check_code(const Trial *trial, Harness *harness);

#endif
