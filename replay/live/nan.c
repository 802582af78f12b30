#include "replay/live/nan.h"

#include "replay/live/nan_record.h"
#include "study/program/judgement.h"

enum {
    FROM_FINITE = 1 << BIRTH_INFINITY | 1 << BIRTH_NAN,
    ONLY_NANS = 1 << BIRTH_NAN | 1 << BIRTH_NAN_OF_INFINITY,
    ALL_KINDS = FROM_FINITE | ONLY_NANS,
    USUAL_RUNS = 3,    /* the watched one, and one on each side of a birth */
    BASELINE_RUNS = 3, /* that a comparison of finite answers takes */
};

/* An answer has changed if a value moves this far, beyond its jitter. */
static const Tolerance noticeable = {.relative = 1e-6};

/* What the user sees comes first, and a NaN before an infinity, which may be meant: best = inf. */
static const Symptom symptoms[] = {
    {.sought = NOT_FINITE_NAN},
    {.sought = NOT_FINITE_ANY},
    {.sought = NOT_FINITE_NAN | NOT_FINITE_ON_DEVICE},
    {.sought = NOT_FINITE_ANY | NOT_FINITE_ON_DEVICE},
    {.is_failure = true},
};

typedef struct {
    NanSearch search;
    LiveRun watched;
    json_t *record;
} Inquiry;

static void clear_inquiry(Inquiry *inquiry)
{
    live_run_clear(&inquiry->watched);
    g_clear_pointer(&inquiry->search.launches, g_array_unref);
    g_clear_pointer(&inquiry->search.births, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, clear_inquiry)

static void conclude(const Inquiry *inquiry, const char *outcome, Verdict verdict,
                     const char *symptom)
{
    record_set_text(inquiry->record, "outcome", outcome);
    record_set_text(inquiry->record, "symptom", symptom);
    verdict_record(inquiry->record, &(Tolerance){0}, verdict, NULL, NULL);
}

static bool has_births(const Inquiry *inquiry, guint kinds)
{
    FOR_EACH (const Birth, birth, inquiry->search.births) {
        if (kinds >> birth->kind & 1) {
            return true;
        }
    }
    return false;
}

static bool take_births(NanSearch *search, const RunLog *log, GError **error)
{
    g_clear_pointer(&search->launches, g_array_unref);
    g_clear_pointer(&search->births, g_ptr_array_unref);
    search->launches = births_list_launches(log);
    search->births = births_read(log, search->launches, error);
    return search->births != NULL;
}

/* A kernel that traps on a NaN takes its log with it. With every birth healed, the log survives. */
static bool recover_births(Inquiry *inquiry, GError **error)
{
    g_auto(LiveRun) run = {0};
    return nan_search_run(&inquiry->search, &(Cut){.kinds = ALL_KINDS},
                          "with every NaN and infinity replaced", &run, error) &&
           take_births(&inquiry->search, &run.log, error);
}

/*
 * A NaN that is made of an infinity is put down to that infinity's birth, if it has one. One that
 * came from memory or a constant has none.
 */
static bool follow(Inquiry *inquiry, const Symptom *symptom, Trail *trail, GError **error)
{
    return nan_search_follow(&inquiry->search, symptom, FROM_FINITE, trail, error) &&
           (trail->end != TRAIL_OUTSIDE || !has_births(inquiry, 1 << BIRTH_NAN_OF_INFINITY) ||
            nan_search_follow(&inquiry->search, symptom, ALL_KINDS, trail, error));
}

static void conclude_trail(const Inquiry *inquiry, const Trail *trail, const Symptom *symptom,
                           const char *text)
{
    if (trail->birth) {
        nan_record_trail(inquiry->record, trail, &inquiry->search);
    }
    conclude(inquiry, trail->end == TRAIL_FOUND ? "born" : "undecided",
             trail->end == TRAIL_FOUND || !symptom->is_failure ? VERDICT_NOT_MET
                                                               : VERDICT_NOT_SHOWN,
             text);
}

/* Gives the record an `outcome` if the watched run has any symptom. */
static bool explain_symptoms(Inquiry *inquiry, GError **error)
{
    g_autofree char *unexplained = NULL;
    g_autofree char *tried = NULL;
    bool is_failure = false;
    for (const Symptom *symptom = symptoms; symptom < symptoms + G_N_ELEMENTS(symptoms);
         symptom++) {
        g_autofree char *text = symptom_describe(symptom, inquiry->search.runs, &inquiry->watched);
        g_auto(Trail) trail = {0};
        if (!text || g_strcmp0(text, tried) == 0) {
            continue;
        }
        if (!follow(inquiry, symptom, &trail, error)) {
            return false;
        }
        if (trail.end == TRAIL_FOUND || (trail.end == TRAIL_UNDECIDED && !unexplained)) {
            record_set_text(inquiry->record, "unexplained", unexplained);
            conclude_trail(inquiry, &trail, symptom, text);
            return true;
        }
        is_failure = unexplained ? is_failure : symptom->is_failure;
        unexplained = unexplained ? unexplained : g_strdup(text);
        g_free(tried);
        tried = g_steal_pointer(&text);
    }
    if (unexplained) {
        nan_record_all(inquiry->record, "births", &inquiry->search);
        conclude(inquiry, is_failure ? "fails anyway" : "outside",
                 is_failure ? VERDICT_NOT_SHOWN : VERDICT_NOT_MET, unexplained);
    }
    return true;
}

/* A symptom of the unmodified run, or NULL. */
static char *first_symptom(const Runs *runs)
{
    const LiveRun first = {.exit_status = runs->exit_status, .signal = runs->signal};
    char *text = NULL;
    for (size_t i = 0; !text && i < G_N_ELEMENTS(symptoms); i++) {
        text = symptom_describe(symptoms + i, runs, &first);
    }
    return text;
}

/* fmax and comparisons can turn a NaN into a wrong number. `change` gets how the answer shows it.
 */
static bool try_without_nans(Inquiry *inquiry, char **change, GError **error)
{
    Runs *runs = inquiry->search.runs;
    g_auto(LiveRun) run = {0};
    runs->planned = runs->made + 2;
    if (!runs_complete_baseline(runs, error) ||
        !nan_search_run(&inquiry->search, &(Cut){.kinds = ONLY_NANS}, "with every NaN replaced",
                        &run, error)) {
        return false;
    }
    g_autoptr(Judgement) judgement =
        judgement_new(runs->baseline, &run.answer, 1, &(Criteria){.tolerance = noticeable});
    FOR_EACH (const OutputScore, output, judgement->outputs) {
        if (!*change && output->verdict == VERDICT_NOT_MET && output->failure == FAILURE_NONE) {
            *change = g_strdup_printf("%s goes from %g to %g", output->name, output->reference,
                                      output->value);
        }
    }
    *change =
        !*change && judgement->verdict == VERDICT_NOT_MET ? g_strdup(judgement->reason) : *change;
    record_set_flag(inquiry->record, "nans_replaced", true);
    return true;
}

static bool explain_health(Inquiry *inquiry, const Mode *mode, GError **error)
{
    g_autofree char *symptom = mode_is_ieee(mode) ? first_symptom(inquiry->search.runs) : NULL;
    g_autofree char *change = NULL;
    nan_record_all(inquiry->record, "births", &inquiry->search);
    if (symptom) {
        conclude(inquiry, "does not recur", VERDICT_NOT_SHOWN, symptom);
        return true;
    }
    if (mode_is_ieee(mode) && has_births(inquiry, ONLY_NANS) &&
        nan_search_has_time(&inquiry->search, BASELINE_RUNS) &&
        !try_without_nans(inquiry, &change, error)) {
        return false;
    }
    const bool is_whole = json_array_size(json_object_get(inquiry->record, "unwatched")) == 0;
    conclude(inquiry, change ? "swallowed" : "finite",
             is_whole && !change ? VERDICT_MET : VERDICT_NOT_SHOWN, change);
    return true;
}

static bool watch(Inquiry *inquiry, const json_t *inspected, GError **error)
{
    NanSearch *search = &inquiry->search;
    const LiveRun *run = &inquiry->watched;
    search->runs->planned = search->runs->made + USUAL_RUNS;
    if (!nan_search_run(search, NULL, "watched for NaNs and infinities", &inquiry->watched,
                        error) ||
        !take_births(search, &run->log, error) ||
        !nan_record_unwatched(inquiry->record, &run->log, inspected, error)) {
        return false;
    }
    search->start = g_get_monotonic_time();
    record_set_number(inquiry->record, "slowdown", run->log.seconds / search->runs->log.seconds);
    record_set_integer(inquiry->record, "launches", search->launches->len);
    return !run->log.fault || recover_births(inquiry, error);
}

bool nan_find(Runs *runs, const Mode *mode, const json_t *inspected, json_t *record, GError **error)
{
    const Experiment experiment = {.recipe = {*mode, .quick = true, .watched = true},
                                   .seed = runs->request->seed};
    g_auto(Inquiry) inquiry = {{runs, .experiment = experiment}, .record = record};
    if (!watch(&inquiry, inspected, error) || !explain_symptoms(&inquiry, error)) {
        return false;
    }
    const char *fault = inquiry.watched.log.fault;
    if (fault && !record_has(record, "outcome", "born") &&
        !record_has(record, "outcome", "undecided")) {
        return FAIL(error, FAULT_RUN, "%s", fault);
    }
    if (!json_object_get(record, "outcome") && !explain_health(&inquiry, mode, error)) {
        return false;
    }
    record_set_flag(record, "emulated", !mode_is_ieee(mode));
    record_set_integer(record, "runs", runs->made);
    return true;
}
