#include "replay/replay.h"

#include "core/interrupt.h"
#include "core/progress.h"
#include "replay/baseline.h"
#include "replay/blame.h"
#include "replay/judgement.h"
#include "replay/real_build.h"
#include "replay/score.h"
#include "replay/search.h"
#include "study/verdict.h"

typedef struct {
    Carry *carry;
    Carry *second_carry; /* the same, with a real build's differences... */
    guint differences;   /* ...in the launches so far */
    bool is_idle;        /* the mode changes nothing in any launch */
} ModeHistory;

/* What lasts from one launch to the next. */
typedef struct {
    ModeHistory *modes;
    Carry *written;      /* every element that the launches so far have changed */
    GHashTable *kernels; /* the names of those that were considered for a search */
} History;

typedef struct {
    const RecordedLaunch *launch;
    const ReplaySettings *settings;
    Sink sink;
    const History *history;
    bool is_followed; /* by a launch that its errors are to be carried to */
    Harness harness;

    /* Of the search: the format so far, and which of its two numbers varies. */
    int exponent_bits;
    int fraction_bits;
    int *varied;
} Replay;

/* `view` is NULL for the launch as a whole, and `search` unless that is what the record is of. */
static json_t *new_record(const Replay *replay, const Mode *mode, const View *view,
                          const char *search)
{
    const Capture *capture = replay->launch->capture;
    g_autoptr(json_t) params = json_object();
    record_set_integer(params, "launch", capture->number);
    if (view) {
        record_set_text(params, "output", view->name);
    }
    if (replay->harness.sub_group > 0) {
        record_set_integer(params, "sub_group", (long long)replay->harness.sub_group);
    }
    if (mode->noise != NOISE_NONE) {
        record_set_integer(params, "samples", replay->settings->samples);
    }
    if (search) {
        record_set_text(params, "search", search);
    }
    json_t *record = record_new("replay", replay->launch->name, type_name(view ? view->type : NULL),
                                mode->name, params);
    record_set_text(record, "status", "ok");
    record_set_text(record, "kernel", capture->kernel);
    record_set_text(record, "against", mode_is_ieee(mode) ? "recording" : "ieee");
    coverage_record(&replay->launch->coverage, record);
    return record;
}

/* Why its figures may be wrong and what to do, or NULL. */
static char *doubt_of_type(const View *view)
{
    g_autofree char *remedy = NULL;
    g_autofree char *reason = judgement_doubt_type(view, &remedy);
    return reason ? g_strdup_printf("%s. %s", reason, remedy) : NULL;
}

static bool keep_output(const Replay *replay, const Trial *trial, guint index, const char *search,
                        GError **error)
{
    const GPtrArray *outputs = replay->harness.outputs;
    const View *view = outputs && index < outputs->len ? outputs->pdata[index] : NULL;
    const Tolerance *tolerance = &replay->settings->tolerance;
    g_autoptr(json_t) record = new_record(replay, &trial->mode, view, search);
    g_autofree char *doubt = view ? doubt_of_type(view) : NULL;
    if (doubt) {
        record_set_text(record, "note", doubt);
        record_set_flag(record, "type_doubtful", true);
    }
    json_object_update(record, trial->fields);
    if (trial->failure) {
        record_set_status(record, replay->launch->refusal ? "unsupported" : "failed",
                          trial->failure->message);
    } else if (!view) {
        record_set_status(record, "unsupported", "the launch changes no memory");
    } else {
        score_record(trial->scores->pdata[index], tolerance, record);
    }
    if (view && !view->type && record_number(record, "differing") > 0) {
        g_autofree char *reason = g_strdup_printf(
            "its bytes differ, and their type is not known: give --type %s=f32", view->name);
        record_set_status(record, "unsupported", reason);
    }
    if (tolerance_is_given(tolerance) && record_has(record, "status", "ok")) {
        judgement_record(trial, &replay->harness, index, record);
    } else if (tolerance_is_given(tolerance)) {
        verdict_record(record, tolerance, VERDICT_NOT_SHOWN, record_text(record, "reason"), NULL);
    }
    return replay->sink.keep(replay->sink.data, record, error);
}

static bool keep_trial(const Replay *replay, const Trial *trial, const char *search, GError **error)
{
    const guint outputs = replay->harness.outputs ? replay->harness.outputs->len : 0;
    bool kept = interrupt_check(error);
    for (guint i = 0; kept && i < MAX(outputs, 1); i++) {
        kept = keep_output(replay, trial, i, search, error);
    }
    return kept;
}

static void warn(const Replay *replay, const char *about, const char *text)
{
    if (!interrupt_signal()) {
        progress_warn("launch %ld, of %.80s: %s: %s", replay->launch->capture->number,
                      replay->launch->name, about, text);
    }
}

static void warn_of_types(const Replay *replay)
{
    FOR_EACH (const View, view, replay->harness.outputs) {
        g_autofree char *doubt = doubt_of_type(view);
        if (doubt) {
            warn(replay, view->name, doubt);
        }
    }
}

static bool conclude_trial(Replay *replay, Trial *trial, GError **error)
{
    g_autoptr(GError) failure = NULL;
    const bool built = !trial->failure || json_object_get(trial->fields, "instructions");
    if (trial->failure) {
        warn(replay, trial->mode.name, trial->failure->message);
    }
    if (replay->settings->blame && built && !blame_trial(trial, &replay->harness, &failure)) {
        g_prefix_error(&failure, "cannot assign blame: ");
        record_set_text(trial->fields, "blame_failure", failure->message);
        warn(replay, trial->mode.name, failure->message);
    }
    return keep_trial(replay, trial, NULL, error);
}

static bool run_ieee(Replay *replay, bool *usable, GError **error)
{
    const Mode ieee = mode_ieee();
    g_auto(Trial) trial = trial_begin(&ieee);
    if (replay->launch->refusal) {
        FAULT_SET(&trial.failure, FAULT_INPUT, "%s", replay->launch->refusal);
    } else if (harness_open(&replay->harness, replay->launch, replay->settings, &trial.failure)) {
        baseline_run(&trial, &replay->harness);
        warn_of_types(replay);
    }
    if (!record_has(trial.fields, "note", "")) {
        warn(replay, "ieee", record_text(trial.fields, "note"));
    }
    *usable = trial.scores && trial.scores->len > 0;
    return conclude_trial(replay, &trial, error);
}

static Trial begin_format(Replay *replay)
{
    const Mode plain = mode_ieee();
    const Mode mode = mode_in_format(&plain, replay->exponent_bits, replay->fraction_bits);
    Trial trial = trial_begin(&mode);
    trial.lacks_carry = carry_reaches(replay->history->written, replay->launch);
    record_set_integer(trial.fields, "exponent_bits", replay->exponent_bits);
    record_set_integer(trial.fields, "fraction_bits", replay->fraction_bits);
    trial.differences = real_build_differences(replay->launch, &mode);
    real_build_run(&trial, &replay->harness, NULL, false);
    return trial;
}

static bool try_format(void *data, int bits, bool *passes, GError **error)
{
    Replay *replay = data;
    const char *varied =
        replay->varied == &replay->fraction_bits ? "fraction_bits" : "exponent_bits";
    const Tolerance *tolerance = &replay->settings->tolerance;
    *replay->varied = bits;
    g_auto(Trial) trial = begin_format(replay);
    record_set_text(trial.fields, "sweep", varied);
    trial_run(&trial, &replay->harness, false);
    *passes = !trial.stray && trial_error(&trial, tolerance) <= tolerance->relative;
    for (guint i = 0; *passes && i < trial.scores->len; i++) {
        *passes = real_build_atol_needed(&trial, tolerance, i) == 0;
    }
    progress_step(trial.mode.name);
    return keep_trial(replay, &trial, varied, error);
}

static bool narrow(Replay *replay, int *bits, int least, Fewest *fewest, GError **error)
{
    const int most = *bits;
    replay->varied = bits;
    progress_begin_minor("searching", g_bit_storage((gulong)most) + SEARCH_NEIGHBOURS + 1);
    const bool searched = search_fewest(least, most, try_format, replay, fewest, error);
    progress_end();
    *bits = fewest->bits > 0 ? fewest->bits : most;
    return searched;
}

static bool search(Replay *replay, GError **error)
{
    const bool doubles = launch_has_doubles(replay->launch);
    Fewest fraction = {0};
    Fewest exponent = {0};
    replay->exponent_bits = doubles ? 11 : 8;
    replay->fraction_bits = doubles ? 52 : 23;
    if (!narrow(replay, &replay->fraction_bits, MODE_LEAST_FRACTION_BITS, &fraction, error) ||
        (fraction.bits > 0 &&
         !narrow(replay, &replay->exponent_bits, MODE_LEAST_EXPONENT_BITS, &exponent, error))) {
        return false;
    }
    g_auto(Trial) trial = begin_format(replay);
    if (fraction.lucky || exponent.lucky) {
        record_set_text(trial.fields, "note",
                        "this is luck: with one more bit the tolerance is not met");
    }
    trial.is_idle = !launch_is_changed_by(replay->launch, &trial.mode);
    record_set_flag(trial.fields, "none_narrower", trial.is_idle);
    trial_run(&trial, &replay->harness, true);
    return keep_trial(replay, &trial, "fewest", error);
}

static bool run_mode(Replay *replay, guint index, GError **error)
{
    Harness *harness = &replay->harness;
    ModeHistory *history = &replay->history->modes[index];
    g_auto(Trial) trial = trial_begin(&g_array_index(replay->settings->modes, Mode, index));
    trial.is_idle = history->is_idle;
    if (tolerance_is_given(&replay->settings->tolerance)) {
        history->differences |= real_build_differences(replay->launch, &trial.mode);
        trial.differences = history->differences;
        real_build_run(&trial, harness, history->second_carry, replay->is_followed);
    }
    if (harness_start_from(harness, history->carry, &trial.failure)) {
        record_set_flag(trial.fields, "carried", harness->carried != NULL);
        trial_run(&trial, harness, true);
    }
    if (trial.scores && replay->is_followed &&
        harness_pass_on(harness, history->carry, &trial.failure) && !trial.second_scores) {
        harness_pass_on(harness, history->second_carry, &trial.failure);
    }
    return conclude_trial(replay, &trial, error);
}

/* A search is repeated for a kernel only where its answer could be shown to hold. */
static bool is_worth_searching(const Replay *replay)
{
    const bool is_new = g_hash_table_add(replay->history->kernels, replay->launch->capture->kernel);
    Mode narrowest = mode_ieee();
    narrowest = mode_in_format(&narrowest, MODE_LEAST_EXPONENT_BITS, MODE_LEAST_FRACTION_BITS);
    return tolerance_is_given(&replay->settings->tolerance) &&
           (is_new || !carry_reaches(replay->history->written, replay->launch)) &&
           judgement_is_possible(&replay->harness) &&
           launch_is_changed_by(replay->launch, &narrowest);
}

/* An element that the launch changed is one where the old contents differ from the recording. */
static void note_written(const Replay *replay)
{
    FOR_EACH (const View, view, replay->harness.outputs) {
        carry_keep(replay->history->written, replay->launch, view,
                   view_before(view, replay->launch->capture));
    }
}

static bool run_all(Replay *replay, GError **error)
{
    bool usable = false;
    progress_say("replaying launch %ld, of %.80s", replay->launch->capture->number,
                 replay->launch->name);
    bool going = run_ieee(replay, &usable, error);
    for (guint i = 0; going && usable && i < replay->settings->modes->len; i++) {
        going = run_mode(replay, i, error);
    }
    if (going && usable && is_worth_searching(replay)) {
        going = harness_start_from(&replay->harness, NULL, error) && search(replay, error);
    }
    if (usable && replay->is_followed) {
        note_written(replay);
    }
    return going;
}

static bool changes_any(const GPtrArray *launches, const Mode *mode)
{
    bool changes = false;
    for (guint i = 0; !changes && i < launches->len; i++) {
        changes = launch_is_changed_by(launches->pdata[i], mode);
    }
    return changes;
}

static void clear_mode_history(void *data)
{
    g_ptr_array_unref(((ModeHistory *)data)->carry);
    g_ptr_array_unref(((ModeHistory *)data)->second_carry);
}

bool replay_launches(const GPtrArray *launches, const ReplaySettings *settings, Sink sink,
                     GError **error)
{
    const bool judged = tolerance_is_given(&settings->tolerance);
    g_autoptr(GPtrArray) written = carry_new();
    g_autoptr(GHashTable) kernels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) modes = g_array_new(FALSE, FALSE, sizeof(ModeHistory));
    g_array_set_clear_func(modes, clear_mode_history);
    for (guint i = 0; i < settings->modes->len; i++) {
        const bool is_idle =
            judged && !changes_any(launches, &g_array_index(settings->modes, Mode, i));
        const ModeHistory mode = {carry_new(), carry_new(), .is_idle = is_idle};
        g_array_append_val(modes, mode);
    }
    const History history = {&g_array_index(modes, ModeHistory, 0), written, kernels};
    bool going = true;
    for (guint i = 0; going && i < launches->len; i++) {
        Replay replay = {launches->pdata[i], settings, sink, &history,
                         .is_followed = judged && i + 1 < launches->len};
        going = run_all(&replay, error);
        harness_clear(&replay.harness);
    }
    return going;
}
