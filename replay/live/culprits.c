#include "replay/live/culprits.h"

#include <math.h>

#include "core/progress.h"
#include "replay/bisection.h"
#include "replay/live/places.h"
#include "replay/live/store.h"
#include "replay/recording/names.h"
#include "rewrite/arithmetic.h"

enum {
    MOST_ATTEMPTS = 400,
    MOST_RECORDED = 200,
};

/* With no tolerance, it asks for this share of the mode's error; or of 1, if that has no size. */
#define SHARE_OF_ERROR 0.1
#define SHARE_OF_FAILURE 1e-3

typedef struct {
    Runs *runs;
    Recipe recipe;
    Criteria criteria;
    double threshold;
    gint64 start;
    double typical_seconds; /* of one attempt, which is the unit of the budget */
    int attempts;
    int most_attempts;
    char *fault;
    char *doubt; /* why the latest attempt that did not miss is not "met" either, or NULL */

    json_t *sites;  /* by a function's name, its lines by their places: each a site of that line */
    json_t *shares; /* by a function's name: the kernel time of the kernels that reach it */
    GPtrArray *places; /* that the bisection at hand chooses among */
    json_t *errors;    /* of the attempts so far, by what they spared */
} Search;

static double seconds_used(const Search *search)
{
    return 1e-6 * (double)(g_get_monotonic_time() - search->start);
}

static double seconds_left(const Search *search)
{
    return fmax(search->runs->request->budget - seconds_used(search), 0);
}

/* On the side of the threshold that the verdict is, whatever else went into that. */
static double error_of(Search *search, const LiveRun *run)
{
    g_autoptr(Judgement) judgement =
        judgement_new(search->runs->baseline, &run->answer, 1, &search->criteria);
    if (judgement->verdict == VERDICT_NOT_MET || isinf(judgement->error)) {
        return fmax(judgement->error, nextafter(search->threshold, HUGE_VAL));
    }
    g_free(search->doubt);
    search->doubt = g_strdup(judgement->reason);
    return fmin(judgement->error, search->threshold);
}

static bool run_sparing(Search *search, json_t *spared, LiveRun *run, GError **error)
{
    Experiment experiment = {
        .recipe = search->recipe, .seed = search->runs->request->seed, .spared = spared};
    progress_start((size_t)MIN(search->attempts, search->most_attempts - 1), "the whole program",
                   seconds_left(search));
    search->attempts++;
    if (!runs_try(search->runs, &experiment, run, error)) {
        return false;
    }
    search->recipe = experiment.recipe;
    if (run->log.fault && !search->fault) {
        search->fault = g_strdup(run->log.fault);
    }
    return true;
}

static bool try_places(void *data, const bool *chosen, Attempt *attempt, GError **error)
{
    Search *search = data;
    g_autoptr(json_t) spared = json_object();
    for (guint i = 0; i < search->places->len; i++) {
        record_set_flag(spared, search->places->pdata[i], !chosen[i]);
    }
    g_autofree char *key = record_line(spared);
    const json_t *known = json_object_get(search->errors, key);
    if (known) {
        *attempt = (Attempt){json_is_real(known) ? json_real_value(known) : HUGE_VAL, 0};
        return true;
    }
    const double before = seconds_used(search);
    g_auto(LiveRun) run = {0};
    if (!run_sparing(search, spared, &run, error)) {
        return false;
    }
    const double cost = (seconds_used(search) - before) / search->typical_seconds;
    *attempt = (Attempt){error_of(search, &run), (int)CLAMP(round(cost), 1, MOST_ATTEMPTS)};
    json_object_set_new(search->errors, key,
                        isfinite(attempt->error) ? json_real(attempt->error) : json_null());
    return true;
}

static bool acts_on(const Mode *mode, const json_t *site)
{
    return arithmetic_alters(mode, record_has(site, "type", "f64") ? STEP_F64 : STEP_F32);
}

static bool add_sites(Search *search, const char *build, GError **error)
{
    g_autoptr(json_t) sites = store_sites(build, error);
    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *site = json_array_get(sites, i);
        const char *function = place_of_function(site);
        g_autofree char *line = place_of_line(site);
        if (!acts_on(&search->recipe.mode, site)) {
            continue;
        }
        json_object_set(record_member(search->sites, function), line, site);
    }
    return sites != NULL;
}

/* A module may have functions that none of the launched kernels reaches. Those get no share. */
static void add_shares(Search *search, const char *kernel, const json_t *description)
{
    const KernelLog *first = run_log_kernel(&search->runs->log, kernel);
    const json_t *functions = json_object_get(reach_kernel_in(description, kernel), "functions");
    for (size_t i = 0; i < (functions ? json_array_size(functions) : 1); i++) {
        const char *function = functions ? json_string_value(json_array_get(functions, i)) : kernel;
        const double share =
            json_number_value(json_object_get(search->shares, function)) +
            (first && first->seconds > 0 ? first->seconds / search->runs->log.seconds : 0);
        record_set_number(search->shares, function, share);
    }
}

static bool list_sites(Search *search, const RunLog *log, GError **error)
{
    g_autoptr(json_t) descriptions = json_object();
    FOR_EACH (const KernelLog, kernel, log->kernels) {
        for (size_t i = 0; i < json_array_size(kernel->uses); i++) {
            const char *build = record_text(json_array_get(kernel->uses, i), "build");
            if (*build && !json_object_get(descriptions, build) &&
                (json_object_set_new(descriptions, build, store_description(build, error)) != 0 ||
                 !add_sites(search, build, error))) {
                return false;
            }
            if (*build && i == 0) {
                add_shares(search, kernel->name, json_object_get(descriptions, build));
            }
        }
    }
    return true;
}

/* The first run has the mode everywhere, and shows what there is and how long an attempt takes. */
static bool survey(Search *search, GError **error)
{
    g_auto(LiveRun) run = {0};
    g_autoptr(json_t) nothing = json_object();
    Experiment experiment = {"with a switch on every instruction, for --blame", search->recipe,
                             search->runs->request->seed, .spared = nothing};
    search->runs->planned++;
    if (!runs_try(search->runs, &experiment, &run, error)) {
        return false;
    }
    search->recipe = experiment.recipe;
    search->fault = g_strdup(run.log.fault);
    search->typical_seconds = fmax(run.stopped ? 2 * search->runs->seconds : run.seconds, 0.05);
    search->most_attempts =
        (int)CLAMP(search->runs->request->budget / search->typical_seconds, 1, MOST_ATTEMPTS);
    search->start = g_get_monotonic_time();
    g_autofree char *key = record_line(nothing);
    const double everywhere = error_of(search, &run);
    json_object_set_new(search->errors, key,
                        isfinite(everywhere) ? json_real(everywhere) : json_null());
    return list_sites(search, &run.log, error);
}

static bool bisect(Search *search, GPtrArray *places, double share_of_budget, Bisection *bisection,
                   GError **error)
{
    const double attempts = fmin(seconds_left(search) / search->typical_seconds,
                                 search->most_attempts - search->attempts);
    search->places = places;
    *bisection = (Bisection){places->len, search->threshold, (int)ceil(share_of_budget * attempts),
                             try_places, .data = search};
    return bisection_run(bisection, error);
}

/* With what was kept for the lines. The attempts that were made already cost nothing. */
static bool bisect_further(Search *search, GPtrArray *places, Bisection *bisection, GError **error)
{
    g_auto(Bisection) further = {0};
    if (!bisect(search, places, 1, &further, error)) {
        return false;
    }
    if (further.undecided < bisection->undecided) {
        bisection_clear(bisection);
        *bisection = further;
        further.culprits = NULL;
    }
    return true;
}

static json_t *describe_culprit(const Culprit *culprit, const char *function)
{
    json_t *entry = json_object();
    g_autofree char *name = names_plain(function);
    record_set_text(entry, "function", function);
    record_set_text(entry, "name", name);
    record_set_number(entry, "rel_error", culprit->alone);
    record_set_flag(entry, "breaks", isinf(culprit->alone));
    return entry;
}

static void record_level(json_t *record, const char *level, json_t *culprits,
                         const Bisection *bisection)
{
    json_t *found = json_object();
    json_object_set_new(found, "culprits", culprits);
    record_set_integer(found, "needed", bisection->culprits->len);
    record_set_integer(found, "of", bisection->sites);
    record_set_integer(found, "undecided", bisection->undecided);
    record_set_number(found, "rel_error", bisection->remaining);
    json_object_set_new(record, level, found);
}

static bool blame_lines(Search *search, const GPtrArray *functions, json_t *record, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    bool has_lines = false;
    FOR_EACH (const char, function, functions) {
        const char *line = NULL;
        json_t *site = NULL;
        json_object_foreach (json_object_get(search->sites, function), line, site) {
            g_ptr_array_add(lines, (char *)line);
            g_ptr_array_add(sites, site);
            has_lines |= json_object_get(site, "file") != NULL;
        }
    }
    record_set_flag(record, "no_lines", !has_lines);
    g_auto(Bisection) bisection = {0};
    if (!has_lines || !bisect(search, lines, 1, &bisection, error)) {
        return !has_lines;
    }
    json_t *culprits = json_array();
    for (guint i = 0; i < MIN(bisection.culprits->len, MOST_RECORDED); i++) {
        const Culprit *culprit = &g_array_index(bisection.culprits, Culprit, i);
        json_t *site = sites->pdata[culprit->site];
        json_t *entry = describe_culprit(culprit, place_of_function(site));
        json_object_update_missing(entry, site);
        json_object_del(entry, "place");
        json_array_append_new(culprits, entry);
    }
    record_level(record, "lines", culprits, &bisection);
    return true;
}

static bool blame_functions(Search *search, json_t *record, GError **error)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    const char *name = NULL;
    json_t *lines = NULL;
    json_object_foreach (search->sites, name, lines) {
        if (json_object_get(search->shares, name)) {
            g_ptr_array_add(functions, (char *)name);
        }
    }
    g_auto(Bisection) bisection = {0};
    if (!bisect(search, functions, 0.6, &bisection, error)) {
        return false;
    }
    if (!(bisection.floor <= search->threshold)) {
        record_set_text(record, "blame_failure",
                        "the answer is outside the tolerance even with every switch off");
        return true;
    }
    if (bisection.undecided > 0 && !bisect_further(search, functions, &bisection, error)) {
        return false;
    }
    if (bisection.undecided > 0 && bisection.culprits->len == 0) {
        record_set_text(record, "blame_failure",
                        "time ran out before any kernel was singled out, so raise --budget");
        return true;
    }
    g_autoptr(GPtrArray) guilty = g_ptr_array_new();
    json_t *culprits = json_array();
    FOR_EACH (const Culprit, culprit, bisection.culprits) {
        const char *function = functions->pdata[culprit->site];
        json_t *entry = describe_culprit(culprit, function);
        json_object_set(entry, "time_share", json_object_get(search->shares, function));
        json_array_append_new(culprits, entry);
        g_ptr_array_add(guilty, (char *)function);
    }
    record_level(record, "kernels", culprits, &bisection);
    return guilty->len == 0 || bisection.undecided > 0 ||
           blame_lines(search, guilty, record, error);
}

/* What is left must be "met", and so must fit in the margin for a real build. */
static Tolerance tolerance_for(const ModeOutcome *outcome)
{
    Tolerance tolerance = outcome->criteria.tolerance;
    const double error = outcome->judgement->value_error;
    tolerance.relative /= outcome->criteria.met_margin;
    tolerance.absolute /= outcome->criteria.met_margin;
    if (!tolerance_is_given(&tolerance)) {
        tolerance.relative = error > 0 && error < 1 ? SHARE_OF_ERROR * error : SHARE_OF_FAILURE;
    }
    return tolerance;
}

bool culprits_find(Runs *runs, const ModeOutcome *outcome, json_t *record, GError **error)
{
    g_autoptr(json_t) sites = json_object();
    g_autoptr(json_t) shares = json_object();
    g_autoptr(json_t) errors = json_object();
    const Tolerance tolerance = tolerance_for(outcome);
    Search search = {runs,
                     {outcome->mode, .quick = true, .masked = true},
                     {tolerance, .stop_is_miss = true},
                     tolerance.relative > 0 ? tolerance.relative : 1,
                     .sites = sites,
                     .shares = shares,
                     .errors = errors};
    bool searched = survey(&search, error);
    /* With the mode everywhere it does not miss, so there is no miss for the search to follow. */
    search.fault = search.fault ? search.fault : g_steal_pointer(&search.doubt);
    if (searched && !search.fault) {
        progress_begin("blaming", (size_t)search.most_attempts);
        searched = blame_functions(&search, record, error);
        progress_end();
    }
    tolerance_record(&tolerance, record);
    record_set_flag(record, "has_margin",
                    tolerance_is_given(&runs->request->tolerance) &&
                        outcome->criteria.met_margin > 1);
    record_set_integer(record, "runs", search.attempts + 1);
    record_set_text(record, "doubt", search.doubt);
    if (search.fault) {
        json_object_del(record, "kernels");
        json_object_del(record, "lines");
        record_set_text(record, "blame_failure", search.fault);
    }
    g_free(search.fault);
    g_free(search.doubt);
    return searched;
}
