#include "replay/live/opencl_checks.h"

#include "replay/real_build.h"

/* A miss stands if it is this many times what clang's build does by itself. */
#define CLEAR_MISS 10

/* With no tolerance, an error that is larger is worth the check: half the bits of a float. */
#define LARGE_ERROR 0x1p-12

/* Noise is meant to move a number as far as another compiler's rounding would. */
static bool is_miss(const Judgement *judgement, const Mode *mode)
{
    return judgement->verdict == VERDICT_NOT_MET ||
           (!tolerance_is_given(&judgement->tolerance) && mode->noise == NOISE_NONE &&
            judgement->error > LARGE_ERROR);
}

/* Takes the reason. */
static void withhold(ModeOutcome *outcome, char *reason, const char *remedy)
{
    outcome->fault = reason;
    outcome->verdict = VERDICT_NOT_SHOWN;
    outcome->reason = reason;
    outcome->remedy = remedy;
}

static bool run_once(Runs *runs, const char *title, Mode mode, LiveRun *run, GError **error)
{
    Experiment experiment = {title, {.mode = mode}, .seed = runs->request->seed};
    runs->planned++;
    return runs_try(runs, &experiment, run, error);
}

static char *describe_miss(const Judgement *judgement)
{
    return judgement->failure == FAILURE_NONE
               ? g_strdup_printf("an error of %.1e", judgement->error)
               : g_strdup(failure_name(judgement->failure));
}

static bool check_clang(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error)
{
    if (!control->answer &&
        !run_once(runs, "clang's build, with nothing rewritten", mode_ieee(), control, error)) {
        return false;
    }
    const Criteria criteria = {outcome->criteria.tolerance, .stop_is_miss = true};
    g_autoptr(Judgement) own = judgement_new(runs->baseline, &control->answer, 1, &criteria);
    if (is_miss(own, &outcome->mode) && CLEAR_MISS * own->error >= outcome->judgement->error) {
        g_autofree char *miss = describe_miss(own);
        withhold(outcome,
                 g_strdup_printf("even with nothing rewritten, clang's build of the OpenCL C gives "
                                 "another answer than the driver's (%s)",
                                 miss),
                 "Take out what depends on the compiler, such as undefined behaviour or a product "
                 "that may be fused, or leave such numbers out with --match");
    }
    return true;
}

static bool check_relaxed(ModeOutcome *outcome, Runs *runs, GError **error)
{
    Mode mode = outcome->mode;
    mode.fast_math |= 1U << FAST_FLUSH;
    mode.function_bits = outcome->reach.relaxed ? RELAXED_FRACTION_BITS : 0;
    g_auto(LiveRun) run = {0};
    if (!run_once(runs, "as loosely as its build options allow", mode, &run, error)) {
        return false;
    }
    const Criteria criteria = {outcome->criteria.tolerance, .stop_is_miss = true};
    g_autoptr(Judgement) loose = judgement_new(runs->baseline, &run.answer, 1, &criteria);
    g_autofree char *miss = describe_miss(loose);
    if (run.log.fault) {
        withhold(outcome, g_strdup(run.log.fault), NULL);
    } else if (loose->verdict != VERDICT_MET) {
        withhold(outcome,
                 g_strdup_printf(
                     "its build options let a real build flush subnormals%s, and that "
                     "gives %s",
                     outcome->reach.relaxed ? " and be off by 2^-11 in math functions" : "", miss),
                 "Build it without -cl-fast-relaxed-math, -cl-unsafe-math-optimizations and "
                 "-cl-denorms-are-zero");
    }
    return true;
}

/* A narrower format hides what the options do to a float, and a wider one would stay double. */
static bool stands_for_float(const Mode *mode)
{
    return mode->fraction_bits > RELAXED_FRACTION_BITS &&
           mode->fraction_bits <= binary_of(STEP_F32).fraction_bits;
}

bool opencl_check_outcome(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error)
{
    const Reach *reach = &outcome->reach;
    if (outcome->fault || reach->altered == 0) {
        return true;
    }
    if (reach->from_source && is_miss(outcome->judgement, &outcome->mode)) {
        return check_clang(outcome, runs, control, error);
    }
    return outcome->verdict != VERDICT_MET || !reach->may_flush ||
           !stands_for_float(&outcome->mode) || check_relaxed(outcome, runs, error);
}
