#include "replay/library.h"

#include <math.h>
#include <string.h>

#include "replay/score.h"
#include "rewrite/functions.h"

/* CUDA's common float functions are within 4 ulps, and a rewritten one is seldom within 1. */
#define INLINED_MAY_UNDERSTATE 4

/* On an H100, rewritten exp, log, pow and sin had 0.94 to 1.88 times the float functions' error. */
#define INLINED_MAY_OVERSTATE 2

/* In a build with relaxed math, OpenCL lets a float's function be off by 2^-11. */
#define RELAXED_FRACTION_BITS 10

static int function_bits(const Capture *capture)
{
    const bool is_relaxed = strstr(capture->options, "-cl-fast-relaxed-math") ||
                            strstr(capture->options, "-cl-unsafe-math-optimizations");
    return is_relaxed ? RELAXED_FRACTION_BITS : COARSE_FRACTION_BITS;
}

/* A narrower format's own rounding hides a float function's error, and a wider one has double's. */
bool library_matters(const RecordedLaunch *launch, const Mode *mode)
{
    return launch->uses_library && mode->fraction_bits > function_bits(launch->capture) &&
           mode->fraction_bits <= binary_of(STEP_F32).fraction_bits;
}

void library_allow_for(Trial *trial, Harness *harness, Carry *carry, bool passes_on)
{
    trial->library = harness->launch->capture->kind == CODE_PTX ? LIBRARY_INLINED : LIBRARY_CALLED;
    if (trial->library == LIBRARY_INLINED) {
        return;
    }
    g_auto(Trial) coarse = trial_begin(&trial->mode);
    coarse.mode.function_bits = function_bits(harness->launch->capture);
    if (harness_start_from(harness, carry, &coarse.failure)) {
        trial_run(&coarse, harness, false);
    }
    if (coarse.scores && (!passes_on || harness_pass_on(harness, carry, &coarse.failure))) {
        trial->coarse_scores = g_steal_pointer(&coarse.scores);
    }
}

double library_atol_needed(const Trial *trial, const Tolerance *tolerance, guint output)
{
    if (trial->library == LIBRARY_INLINED) {
        return score_atol_needed(trial->scores->pdata[output], tolerance,
                                 1.0 / INLINED_MAY_UNDERSTATE);
    }
    if (!trial->coarse_scores) {
        return trial->library == LIBRARY_NONE ? 0 : HUGE_VAL;
    }
    return score_atol_needed(trial->coarse_scores->pdata[output], tolerance, 1);
}

bool library_may_pass(const Trial *trial, const Tolerance *tolerance, guint output)
{
    return trial->library == LIBRARY_INLINED &&
           score_atol_needed(trial->scores->pdata[output], tolerance, INLINED_MAY_OVERSTATE) == 0;
}
