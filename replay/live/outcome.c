#include "replay/live/outcome.h"

#include <math.h>

#include "replay/real_build.h"
#include "rewrite/functions.h"
#include "rewrite/rng.h"

/* Whether products are fused gives other rounding errors, of about the same size. */
#define FUSING_MARGIN 2

/* Emulated atomics add in another order, which gave up to 4.4 times a real build's error. */
#define ATOMIC_MARGIN 5

/* Coarse enough to move any result, with the range of the program's own types. */
static const char *const probe_modes[] = {"e11m10", "e11m16"};

ModeOutcome *outcome_new(const Mode *mode)
{
    ModeOutcome *outcome = g_new0(ModeOutcome, 1);
    *outcome = (ModeOutcome){*mode, g_ptr_array_new_with_free_func((GDestroyNotify)answer_free),
                             .kernel_seconds = (double)NAN, .seconds = (double)NAN};
    return outcome;
}

int outcome_samples(const ModeOutcome *outcome, const ExecRequest *request)
{
    return outcome->mode.noise == NOISE_NONE ? 1 : request->samples;
}

static void take_run(ModeOutcome *outcome, Runs *runs, LiveRun *run)
{
    outcome->runs_on = run->runs_on;
    outcome->stopped = run->stopped;
    outcome->fault = g_strdup(run->log.fault);
    if (live_run_ended_well(run)) {
        outcome->kernel_seconds = fmin(outcome->kernel_seconds, run->log.seconds);
        outcome->seconds = fmin(outcome->seconds, run->seconds);
    }
    if (!outcome->fault) {
        baseline_observe(runs->baseline, run->answer);
    }
    g_ptr_array_add(outcome->answers, g_steal_pointer(&run->answer));
}

/*
 * The program's own digits are measured with the last two samples as a pair of mirror images, which
 * between them try both ways of nearly every rounding (rewrite/rng.h).
 */
static bool is_paired(const ModeOutcome *outcome, const ExecRequest *request, int sample)
{
    return outcome->mode.noise == NOISE_SR && outcome->mode.exponent_bits == 0 &&
           request->samples > 2 && sample >= request->samples - 2;
}

void outcome_add_recipes(const ModeOutcome *outcome, const ExecRequest *request, GArray *recipes)
{
    Recipe recipe = {outcome->mode, .quick = true};
    g_array_append_val(recipes, recipe);
    recipe.mode.extreme = is_paired(outcome, request, request->samples - 1);
    g_array_append_vals(recipes, &recipe, recipe.mode.extreme);
}

bool outcome_run(ModeOutcome *outcome, Runs *runs, const json_t *inspected, GError **error)
{
    const int samples = outcome_samples(outcome, runs->request);
    Experiment experiment = {.recipe = {outcome->mode, .quick = true}};
    for (int i = 0; i < samples; i++) {
        g_autofree char *title = samples > 1
                                     ? g_strdup_printf("%s, sample %d", outcome->mode.name, i + 1)
                                     : g_strdup(outcome->mode.name);
        g_auto(LiveRun) run = {0};
        experiment.title = title;
        experiment.recipe.mode.extreme = is_paired(outcome, runs->request, i);
        experiment.seed = experiment.recipe.mode.extreme && i == samples - 1
                              ? experiment.seed ^ RNG_MIRROR
                              : runs->request->seed * 1000003 + (uint64_t)i;
        if (!runs_try(runs, &experiment, &run, error) ||
            !reach_add(&outcome->reach, runs, inspected, &outcome->mode, &run.log, error)) {
            return false;
        }
        take_run(outcome, runs, &run);
        if (outcome->stopped || outcome->fault || outcome->reach.altered == 0) {
            runs->planned -= samples - 1 - i;
            break;
        }
    }
    return true;
}

bool outcome_probe(Runs *runs, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(probe_modes) &&
                       baseline_wants_probe(runs->baseline, &runs->request->tolerance);
         i++) {
        Experiment experiment = {"very coarse, to find which numbers depend on the GPU",
                                 {.quick = true},
                                 .is_probe = true};
        g_auto(LiveRun) run = {0};
        runs->planned++;
        if (!mode_parse(probe_modes[i], &experiment.recipe.mode, error) ||
            !runs_try(runs, &experiment, &run, error)) {
            return false;
        }
        if (!run.log.fault) {
            baseline_take_probe(runs->baseline, run.answer);
        }
    }
    return true;
}

/* A mode as precise as float stands for a real build, which replay/real_build.h says may differ. */
static Criteria criteria_for(const ModeOutcome *outcome, const Tolerance *tolerance)
{
    const Reach *reach = &outcome->reach;
    const int bits = outcome->mode.fraction_bits;
    Criteria criteria = {*tolerance, 1, 1, .stop_is_miss = outcome->runs_on};
    if (bits <= COARSE_FRACTION_BITS || bits > binary_of(STEP_F32).fraction_bits) {
        return criteria;
    }
    if (reach->has_atomics) {
        criteria.met_margin = criteria.miss_margin = ATOMIC_MARGIN;
    } else if (reach->uses_library || reach->may_fuse) {
        criteria.met_margin = reach->uses_library ? INLINED_MAY_UNDERSTATE : FUSING_MARGIN;
        criteria.miss_margin = INLINED_MAY_OVERSTATE;
    }
    return criteria;
}

static void conclude(ModeOutcome *outcome, Verdict verdict, const char *reason, const char *remedy)
{
    outcome->verdict = verdict;
    outcome->reason = reason;
    outcome->remedy = remedy;
}

/*
 * A program may check itself against doubles on the host, or a threshold that is meant for them. A
 * real build in float changes that check too, so its failing alone does not settle the question.
 */
static bool only_its_own_check_fails(const ModeOutcome *outcome)
{
    const Judgement *judgement = outcome->judgement;
    bool all_met = judgement->outputs->len > 0;
    FOR_EACH (const OutputScore, output, judgement->outputs) {
        all_met &= output->verdict == VERDICT_MET;
    }
    return all_met && outcome->mode.exponent_bits > 0 &&
           tolerance_is_given(&judgement->tolerance) &&
           (judgement->failure == FAILURE_TEXT || judgement->failure == FAILURE_EXIT_STATUS);
}

/* A miss stands even if some code was left, but not if the swap or an idle mode could be its cause.
 */
void outcome_judge(ModeOutcome *outcome, const Runs *runs)
{
    const Reach *reach = &outcome->reach;
    outcome->criteria = criteria_for(outcome, &runs->request->tolerance);
    outcome->judgement = judgement_new(runs->baseline, (Answer *const *)outcome->answers->pdata,
                                       outcome->answers->len, &outcome->criteria);
    const Judgement *judgement = outcome->judgement;
    if (outcome->fault) {
        conclude(outcome, VERDICT_NOT_SHOWN, outcome->fault, NULL);
    } else if (reach->gap && (judgement->verdict != VERDICT_NOT_MET || reach->altered == 0)) {
        conclude(outcome, VERDICT_NOT_SHOWN, reach->gap, reach->remedy);
    } else if (reach->altered == 0) {
        conclude(outcome, VERDICT_NOT_SHOWN, "it changes nothing in the kernels that ran",
                 outcome->mode.noise == NOISE_NONE
                     ? "For the program's own rounding errors, use --as sr"
                     : NULL);
    } else if (outcome->stopped && judgement->verdict == VERDICT_NOT_SHOWN) {
        conclude(outcome, VERDICT_NOT_SHOWN, judgement->reason, "Give it longer with --timeout");
    } else if (only_its_own_check_fails(outcome)) {
        conclude(
            outcome, VERDICT_NOT_SHOWN, judgement->reason,
            "The numbers that were compared are within the tolerance, and a real build may also "
            "change what the program checks them against: try one, as `fpmap patch` does");
    } else {
        /* With a gap, no --atol would make it "met". */
        conclude(outcome, judgement->verdict, judgement->reason,
                 reach->gap ? NULL : judgement->remedy);
    }
}

void outcome_free(ModeOutcome *outcome)
{
    g_clear_pointer(&outcome->judgement, judgement_free);
    g_ptr_array_unref(outcome->answers);
    reach_clear(&outcome->reach);
    g_free(outcome->fault);
    g_free(outcome);
}
