#include "replay/blame.h"

#include <math.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/progress.h"
#include "replay/bisection.h"
#include "rewrite/control.h"

enum {
    BUDGET = 900,      /* attempts */
    FAILURE_COST = 90, /* of a crash or a hang, which takes a new process and a new build */
    FEW_SAMPLES = 3,   /* under noise, they are one attempt's cost */
    SITES_LISTED = 200,
};

/* Without a tolerance, the question is what it takes to gain one digit. */
#define DEFAULT_GAIN 10

static json_t *copy_site(const Harness *harness, size_t site)
{
    return json_deep_copy(json_array_get(harness->launch->sites, site));
}

static void note_nonfinite(Trial *trial, Harness *harness)
{
    const uint32_t *control = worker_control(harness->worker);
    g_autoptr(json_t) makers = json_array();
    for (size_t site = 0; site < json_array_size(harness->launch->sites); site++) {
        for (SiteWord word = SITE_INFINITIES; word <= SITE_NANS; word++) {
            const size_t index = control_word(site, word);
            if (!control[index]) {
                continue;
            }
            g_autoptr(json_t) maker = copy_site(harness, site);
            record_set_text(maker, "makes", word == SITE_NANS ? "nan" : "inf");
            if (control[CONTROL_FIRST] == index) {
                json_object_set(trial->fields, "first_nonfinite", maker);
            }
            if (json_array_size(makers) < SITES_LISTED) {
                json_array_append(makers, maker);
            }
        }
    }
    json_object_set(trial->fields, "nonfinite_sites", makers);
}

/* Under noise it may take several samples to meet the one that broke. */
static bool watch(Trial *trial, Harness *harness, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    const int samples =
        isinf(trial_error(trial, &(Tolerance){0})) ? harness_samples(harness, &trial->mode) : 1;
    if (!harness_build(harness, (RewriteOptions){trial->mode, .watched = true}, &rewritten,
                       error)) {
        return false;
    }
    for (int sample = 0; sample < samples; sample++) {
        if (!harness_run(harness, sample, NULL, error)) {
            return false;
        }
        if (worker_control(harness->worker)[CONTROL_FIRST]) {
            break;
        }
    }
    note_nonfinite(trial, harness);
    return true;
}

typedef struct {
    Harness *harness;
    const Mode *mode;
    int samples;
} MaskedRun;

static bool try_sites(void *data, const bool *chosen, Attempt *attempt, GError **error)
{
    const MaskedRun *run = data;
    const Tolerance *tolerance = &run->harness->settings->tolerance;
    const int cost = MAX(run->samples / FEW_SAMPLES, 1);
    g_autoptr(GPtrArray) scores = harness_judge(run->harness, run->samples, chosen, NULL);
    *attempt = scores ? (Attempt){harness_error(scores, tolerance), cost}
                      : (Attempt){HUGE_VAL, FAILURE_COST};
    progress_step(run->mode->name);
    return interrupt_check(error);
}

/* Under noise, it takes as many as will show the error that is to be explained. */
static bool choose_samples(MaskedRun *run, const Bisection *bisection, GError **error)
{
    const int most = harness_samples(run->harness, run->mode);
    g_autofree bool *all = g_new(bool, bisection->sites);
    memset(all, true, bisection->sites * sizeof *all);
    run->samples = MIN(most, FEW_SAMPLES);
    while (run->samples < most) {
        Attempt attempt = {0};
        if (!try_sites(run, all, &attempt, error)) {
            return false;
        }
        if (attempt.error > bisection->threshold) {
            break;
        }
        run->samples = MIN(most, 2 * run->samples);
    }
    return true;
}

static json_t *describe(const Bisection *bisection, const Harness *harness)
{
    json_t *sites = json_array();
    for (guint i = 0; i < MIN(bisection->culprits->len, SITES_LISTED); i++) {
        const Culprit *culprit = &g_array_index(bisection->culprits, Culprit, i);
        json_t *site = copy_site(harness, culprit->site);
        record_set_number(site, "rel_error", culprit->alone);
        record_set_flag(site, "breaks", isinf(culprit->alone));
        json_array_append_new(sites, site);
    }
    json_t *blame = json_object();
    record_set_number(blame, "threshold", bisection->threshold);
    record_set_integer(blame, "runs", bisection->attempts);
    record_set_integer(blame, "needed", bisection->culprits->len);
    record_set_integer(blame, "of", bisection->sites);
    record_set_integer(blame, "undecided", bisection->undecided);
    record_set_number(blame, "rel_error", bisection->remaining);
    json_object_set_new(blame, "sites", sites);
    if (!(bisection->floor <= bisection->threshold)) {
        record_set_text(blame, "reason", "the kernel differs from run to run by more than that");
    }
    return blame;
}

static bool bisect(Trial *trial, Harness *harness, double threshold, GError **error)
{
    MaskedRun run = {harness, .mode = &trial->mode};
    const guint sites = (guint)json_array_size(harness->launch->sites);
    g_auto(Bisection) bisection = {sites, threshold, BUDGET, try_sites, .data = &run};
    progress_begin_minor("bisecting", MIN(3 * sites, BUDGET) + 1);
    const bool ended = choose_samples(&run, &bisection, error) && bisection_run(&bisection, error);
    progress_end();
    if (ended) {
        json_object_set_new(trial->fields, "blame", describe(&bisection, harness));
    }
    return ended;
}

/*
 * A compiler fuses other operations once they are masked, so attempts are judged against the masked
 * code with no site chosen. It has references of its own, since the trial's scores use ieee's.
 */
static bool bisect_masked(Trial *trial, const Harness *harness, double threshold, GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    g_autoptr(GPtrArray) references = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < harness->references->len; i++) {
        g_ptr_array_add(references, g_bytes_ref(harness->references->pdata[i]));
    }
    Harness masked = *harness;
    masked.references = references;
    return harness_build(&masked, (RewriteOptions){trial->mode, .masked = true}, &rewritten,
                         error) &&
           harness_run(&masked, 0, NULL, error) && harness_adopt(&masked, error) &&
           bisect(trial, &masked, threshold, error);
}

bool blame_trial(Trial *trial, Harness *harness, GError **error)
{
    const Tolerance *tolerance = &harness->settings->tolerance;
    const double whole = trial_error(trial, tolerance);
    const double threshold =
        tolerance_is_given(tolerance) ? tolerance->relative : fmin(whole, 1) / DEFAULT_GAIN;
    /* A kernel that hung would hang again, with nothing to show for it. */
    return json_array_size(harness->launch->sites) == 0 || !harness->worker ||
           ((trial->failure || watch(trial, harness, error)) &&
            (mode_is_ieee(&trial->mode) || whole <= threshold ||
             bisect_masked(trial, harness, threshold, error)));
}
