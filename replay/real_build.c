#include "replay/real_build.h"

#include <math.h>

#include "replay/opencl/spirv.h"
#include "replay/score.h"
#include "rewrite/functions.h"

static int function_bits(const Capture *capture)
{
    return opencl_is_relaxed(capture->options) ? RELAXED_FRACTION_BITS : COARSE_FRACTION_BITS;
}

/* A narrower format's own rounding hides a float function's error, and a wider one has double's. */
guint real_build_differences(const RecordedLaunch *launch, const Mode *mode)
{
    if (mode->fraction_bits <= function_bits(launch->capture) ||
        mode->fraction_bits > binary_of(STEP_F32).fraction_bits) {
        return 0;
    }
    const Difference library = launch->capture->kind == CODE_PTX ? DIFFERS_INLINED : DIFFERS_CALLED;
    return (launch->uses_library ? library : 0) |
           (launch->may_fuse && !mode_has(mode, FAST_CONTRACT) ? DIFFERS_FUSED : 0) |
           (opencl_may_flush(launch->capture->options) && !mode_has(mode, FAST_FLUSH)
                ? DIFFERS_FLUSHED
                : 0);
}

static bool needs_second_run(const Trial *trial)
{
    return trial->differences & (DIFFERS_CALLED | DIFFERS_FUSED | DIFFERS_FLUSHED);
}

void real_build_run(Trial *trial, Harness *harness, Carry *carry, bool passes_on)
{
    g_auto(Trial) second = trial_begin(&trial->mode);
    second.mode.fast_math |= trial->differences & DIFFERS_FUSED ? 1U << FAST_CONTRACT : 0;
    second.mode.fast_math |= trial->differences & DIFFERS_FLUSHED ? 1U << FAST_FLUSH : 0;
    second.mode.function_bits =
        trial->differences & DIFFERS_CALLED ? function_bits(harness->launch->capture) : 0;
    if (needs_second_run(trial) && harness_start_from(harness, carry, &second.failure)) {
        trial_run(&second, harness, false);
    }
    if (second.scores && (!passes_on || harness_pass_on(harness, carry, &second.failure))) {
        trial->second_scores = g_steal_pointer(&second.scores);
    }
}

double real_build_atol_needed(const Trial *trial, const Tolerance *tolerance, guint output)
{
    const bool is_inlined = trial->differences & DIFFERS_INLINED;
    const double share = is_inlined ? 1.0 / INLINED_MAY_UNDERSTATE : 1;
    const double first =
        is_inlined ? score_atol_needed(trial->scores->pdata[output], tolerance, share) : 0;
    if (!trial->second_scores) {
        return needs_second_run(trial) ? HUGE_VAL : first;
    }
    return fmax(first, score_atol_needed(trial->second_scores->pdata[output], tolerance, share));
}

bool real_build_may_pass(const Trial *trial, const Tolerance *tolerance, guint output)
{
    const double share = trial->differences & DIFFERS_INLINED ? INLINED_MAY_OVERSTATE : 1;
    return score_atol_needed(trial->scores->pdata[output], tolerance, share) == 0 ||
           (trial->second_scores &&
            score_atol_needed(trial->second_scores->pdata[output], tolerance, share) == 0);
}
