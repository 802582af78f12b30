/*
 * Allowing for the ways in which a real build in float may differ from its emulation. A mode as
 * precise as float is "met" only if it still would be with these differences.
 *
 * - Its functions are another algorithm (expf for exp), which may be off by a few ulps. SPIR-V
 *   still has the calls, so the mode is run a second time with their results rounded that coarsely.
 *   PTX has the library inlined, and the rewritten double algorithm stands in for the float one.
 *   The errors must then fit in a quarter of the tolerance.
 * - The device's last compiler may fuse a product into a sum, so the second run fuses all it can.
 * - Some of OpenCL's options let it flush subnormal floats, and then the second run does.
 *
 * The second run carries its own errors from launch to launch.
 */
#ifndef REPLAY_REAL_BUILD_H
#define REPLAY_REAL_BUILD_H

#include "replay/trial.h"

/* CUDA's common float functions are within 4 ulps, and a rewritten one is seldom within 1. */
#define INLINED_MAY_UNDERSTATE 4

/* On an H100, rewritten exp, log, pow and sin had 0.94 to 1.88 times the float functions' error. */
#define INLINED_MAY_OVERSTATE 2

/* In a build with relaxed math, OpenCL lets a float's function be off by 2^-11. */
#define RELAXED_FRACTION_BITS 10

/* The set of Differences that can show in that launch, under that mode. */
guint real_build_differences(const RecordedLaunch *launch, const Mode *mode);

/*
 * Makes the second run, if the trial's differences need one. It starts from `carry`, and adds to it
 * if `passes_on`. Call it before the trial's own run.
 */
void real_build_run(Trial *trial, Harness *harness, Carry *carry, bool passes_on);

/* The --atol that one output needs with them: 0 if it passes, and infinite if none would do. */
double real_build_atol_needed(const Trial *trial, const Tolerance *tolerance, guint output);

/* Whether an output that misses might pass with them. */
bool real_build_may_pass(const Trial *trial, const Tolerance *tolerance, guint output);

#endif
