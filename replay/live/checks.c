#include "replay/live/checks.h"

#include <math.h>

#include "replay/real_build.h"

/* A miss stands if it is this many times what the checking run has. */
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

static bool run_once(Runs *runs, const char *title, Recipe recipe, LiveRun *run, GError **error)
{
    Experiment experiment = {title, recipe, .seed = runs->request->seed};
    runs->planned++;
    return runs_try(runs, &experiment, run, error);
}

static Judgement *judge(const ModeOutcome *outcome, const Runs *runs, const LiveRun *run)
{
    const Criteria criteria = {outcome->criteria.tolerance, .stop_is_miss = true};
    return judgement_new(runs->baseline, &run->answer, 1, &criteria);
}

static char *describe_miss(const Judgement *judgement)
{
    return judgement->failure == FAILURE_NONE
               ? g_strdup_printf("an error of %.1e", judgement->error)
               : g_strdup(failure_name(judgement->failure));
}

/* What stands in for the code that the driver runs. */
typedef struct {
    const char *title;
    const char *differs;
    const char *remedy;
} StandIn;

static const StandIn clang_build = {
    "clang's build, with nothing rewritten",
    "clang's build of the OpenCL C gives another answer than the driver's",
    "Take out what depends on the compiler, such as undefined behaviour or a product that may be "
    "fused, or leave such numbers out with --match"};

static const StandIn ptx_build = {"its PTX, with nothing rewritten",
                                  "the program's PTX gives another answer than its machine code",
                                  "Build it with PTX for this GPU, as nvcc -arch=sm_NN does"};

static bool is_cuda(const Runs *runs)
{
    return g_strcmp0(runs->log.backend, "cuda") == 0;
}

static bool check_stand_in(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error)
{
    const StandIn *code = is_cuda(runs) ? &ptx_build : &clang_build;
    if (!control->answer &&
        !run_once(runs, code->title, (Recipe){.mode = mode_ieee()}, control, error)) {
        return false;
    }
    g_autoptr(Judgement) own = judge(outcome, runs, control);
    if (is_miss(own, &outcome->mode) && CLEAR_MISS * own->error >= outcome->judgement->error) {
        g_autofree char *miss = describe_miss(own);
        withhold(outcome,
                 g_strdup_printf("even with nothing rewritten, %s (%s)", code->differs, miss),
                 code->remedy);
    }
    return true;
}

/* The rounding of a number that is copied costs half its bits only if something magnifies it. */
static bool check_copies(ModeOutcome *outcome, Runs *runs, GError **error)
{
    const Judgement *judgement = outcome->judgement;
    if (judgement->error <= ldexp(1, -outcome->mode.fraction_bits / 2)) {
        return true;
    }
    g_auto(LiveRun) run = {0};
    const Recipe recipe = {outcome->mode, .quick = true, .spares_copies = true};
    if (!run_once(runs, "with what is only copied left unrounded", recipe, &run, error)) {
        return false;
    }
    g_autoptr(Judgement) own = judge(outcome, runs, &run);
    if (!run.log.fault && !is_miss(own, &outcome->mode) &&
        CLEAR_MISS * own->error < judgement->error) {
        withhold(
            outcome,
            g_strdup("the miss goes away if values that the kernels only copy are not "
                     "rounded, and those may be other data that is moved as floating point"),
            "If so, copy that data as integers; if they are numbers, they need their precision");
    }
    return true;
}

static bool check_relaxed(ModeOutcome *outcome, Runs *runs, GError **error)
{
    Mode mode = outcome->mode;
    mode.fast_math |= 1U << FAST_FLUSH;
    mode.function_bits = outcome->reach.relaxed ? RELAXED_FRACTION_BITS : 0;
    g_auto(LiveRun) run = {0};
    if (!run_once(runs, "as loosely as its build options allow", (Recipe){.mode = mode}, &run,
                  error)) {
        return false;
    }
    g_autoptr(Judgement) loose = judge(outcome, runs, &run);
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

static bool check_miss(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error)
{
    const bool breaks = is_cuda(runs) && outcome->judgement->failure != FAILURE_NONE;
    if ((outcome->reach.from_source || breaks) && !check_stand_in(outcome, runs, control, error)) {
        return false;
    }
    return outcome->fault || !outcome->reach.rounds_copies || check_copies(outcome, runs, error);
}

bool checks_make(ModeOutcome *outcome, Runs *runs, LiveRun *control, GError **error)
{
    const Reach *reach = &outcome->reach;
    if (!outcome_counts(outcome)) {
        return true;
    }
    if (is_miss(outcome->judgement, &outcome->mode)) {
        return check_miss(outcome, runs, control, error);
    }
    return outcome->verdict != VERDICT_MET || !reach->may_flush ||
           !stands_for_float(&outcome->mode) || check_relaxed(outcome, runs, error);
}
