/*
 * Allowing for the math library of a real build in float.
 *
 * A kernel in double calls exp, and its build in float calls expf, which is another algorithm and
 * may be off by a few ulps. So a mode as precise as float is "met" only if it would still be with
 * such a library. There are two ways to tell:
 *
 * - SPIR-V still has the calls. The mode is run a second time, with each function's result rounded
 *   so coarsely that it is off by up to 4 ulps of a float. Errors are carried along that run too.
 *   A build with relaxed math is allowed far more, which its doubles do not show.
 * - PTX has the library inlined, so its calls cannot be found, and the rewritten double algorithm
 *   stands in for the float one. The errors must then fit in a quarter of the tolerance.
 */
#ifndef REPLAY_LIBRARY_H
#define REPLAY_LIBRARY_H

#include "replay/trial.h"

/* Whether the launch uses the library in a way that makes a difference under that mode. */
bool library_matters(const RecordedLaunch *launch, const Mode *mode);

/*
 * Notes that the trial depends on the library, and makes the second run if its code needs one.
 * That starts from `carry`, and adds to it if `passes_on`. Call it before the trial's own run.
 */
void library_allow_for(Trial *trial, Harness *harness, Carry *carry, bool passes_on);

/* The --atol that one output needs with such a library: 0 if it passes, infinite if none would. */
double library_atol_needed(const Trial *trial, const Tolerance *tolerance, guint output);

/* Whether an output misses by so little that a real library might pass. */
bool library_may_pass(const Trial *trial, const Tolerance *tolerance, guint output);

#endif
