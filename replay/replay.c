#include "replay/replay.h"

#include "core/interrupt.h"
#include "core/progress.h"
#include "replay/baseline.h"
#include "replay/blame.h"
#include "replay/score.h"
#include "replay/search.h"

typedef struct {
    const Subject *subject;
    const Inquiry *inquiry;
    Sink sink;
    Testbed testbed;

    /* Of the search: the format so far, and which of its two numbers varies. */
    int exponent_bits;
    int fraction_bits;
    int *varied;
} Replay;

/* `view` is NULL for the launch as a whole, and `search` unless that is what the record is of. */
static json_t *new_record(const Replay *replay, const Mode *mode, const View *view,
                          const char *search)
{
    const Capture *capture = replay->subject->capture;
    g_autoptr(json_t) params = json_object();
    record_set_integer(params, "launch", capture->number);
    if (view) {
        record_set_text(params, "output", view->name);
    }
    if (replay->testbed.sub_group > 0) {
        record_set_integer(params, "sub_group", (long long)replay->testbed.sub_group);
    }
    if (mode->noise != NOISE_NONE) {
        record_set_integer(params, "samples", replay->inquiry->samples);
    }
    if (search) {
        record_set_text(params, "search", search);
    }
    json_t *record =
        record_new("replay", replay->subject->name,
                   elements[view ? view->type : ELEMENT_UNKNOWN].name, mode->name, params);
    record_set_text(record, "status", "ok");
    record_set_text(record, "kernel", capture->kernel);
    record_set_text(record, "against", mode_is_ieee(mode) ? "recording" : "ieee");
    return record;
}

static bool keep(const Replay *replay, json_t *record, GError **error)
{
    const double tolerance = replay->inquiry->tolerance;
    if (tolerance > 0) {
        record_set_number(record, "tolerance", tolerance);
        json_object_set_new(record, "tolerance_met",
                            json_boolean(record_number(record, "rel_error") <= tolerance));
    }
    return replay->sink.keep(replay->sink.data, record, error);
}

/* Why its figures may be wrong, or NULL. */
static char *doubt_of_type(const View *view)
{
    if (view->type == ELEMENT_UNKNOWN) {
        return g_strdup_printf(
            "the code does not show its type; give --type %s=f32, or whichever it is", view->name);
    }
    if (view->also == ELEMENT_UNKNOWN) {
        return NULL;
    }
    const char *type = elements[view->type].name;
    const char *also = elements[view->also].name;
    return g_strdup_printf(
        "it is read as %s, which hides errors in the %s that the code stores there too; for "
        "structs, give all their fields in order, as in --type %s=%s:%s",
        type, also, view->name, type, also);
}

static bool keep_output(const Replay *replay, const Trial *trial, guint index, const char *search,
                        GError **error)
{
    const GPtrArray *outputs = replay->testbed.outputs;
    const View *view = outputs && index < outputs->len ? outputs->pdata[index] : NULL;
    g_autoptr(json_t) record = new_record(replay, &trial->mode, view, search);
    g_autofree char *doubt = view ? doubt_of_type(view) : NULL;
    if (doubt) {
        record_set_text(record, "note", doubt);
        record_set_flag(record, "type_doubtful", true);
    }
    json_object_update(record, trial->fields);
    if (trial->failure) {
        record_set_status(record, replay->subject->refusal ? "unsupported" : "failed",
                          trial->failure->message);
    } else if (!view) {
        record_set_status(record, "unsupported", "the launch changes no memory");
    } else {
        score_record(trial->scores->pdata[index], record);
    }
    if (view && view->type == ELEMENT_UNKNOWN && record_number(record, "differing") > 0) {
        g_autofree char *reason = g_strdup_printf(
            "its bytes differ, and their type is not known: give --type %s=f32", view->name);
        record_set_status(record, "unsupported", reason);
    }
    return keep(replay, record, error);
}

static bool keep_trial(const Replay *replay, const Trial *trial, const char *search, GError **error)
{
    const guint outputs = replay->testbed.outputs ? replay->testbed.outputs->len : 0;
    bool kept = interrupt_check(error);
    for (guint i = 0; kept && i < MAX(outputs, 1); i++) {
        kept = keep_output(replay, trial, i, search, error);
    }
    return kept;
}

static void warn(const Replay *replay, const char *subject, const char *text)
{
    if (!interrupt_signal()) {
        progress_warn("launch %ld, of %.80s: %s: %s", replay->subject->capture->number,
                      replay->subject->name, subject, text);
    }
}

static void warn_of_types(const Replay *replay)
{
    for (guint i = 0; i < replay->testbed.outputs->len; i++) {
        const View *view = replay->testbed.outputs->pdata[i];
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
    if (replay->inquiry->blame && built && !blame_trial(trial, &replay->testbed, &failure)) {
        g_prefix_error(&failure, "cannot assign blame: ");
        record_set_text(trial->fields, "blame_failure", failure->message);
        warn(replay, trial->mode.name, failure->message);
    }
    return keep_trial(replay, trial, NULL, error);
}

static bool run_ieee(Replay *replay, bool *usable, GError **error)
{
    const Mode ieee = subject_ieee();
    g_auto(Trial) trial = trial_begin(&ieee);
    if (replay->subject->refusal) {
        FAULT_SET(&trial.failure, FAULT_INPUT, "%s", replay->subject->refusal);
    } else if (testbed_open(&replay->testbed, replay->subject, replay->inquiry, &trial.failure)) {
        baseline_run(&trial, &replay->testbed);
        warn_of_types(replay);
    }
    if (!record_has(trial.fields, "note", "")) {
        warn(replay, "not identical", record_text(trial.fields, "note"));
    }
    *usable = trial.scores && trial.scores->len > 0;
    return conclude_trial(replay, &trial, error);
}

static Trial begin_format(const Replay *replay)
{
    const Mode plain = subject_ieee();
    const Mode mode = mode_in_format(&plain, replay->exponent_bits, replay->fraction_bits);
    Trial trial = trial_begin(&mode);
    record_set_integer(trial.fields, "exponent_bits", replay->exponent_bits);
    record_set_integer(trial.fields, "fraction_bits", replay->fraction_bits);
    return trial;
}

static bool try_format(void *data, int bits, bool *passes, GError **error)
{
    Replay *replay = data;
    const char *varied =
        replay->varied == &replay->fraction_bits ? "fraction_bits" : "exponent_bits";
    *replay->varied = bits;
    g_auto(Trial) trial = begin_format(replay);
    record_set_text(trial.fields, "sweep", varied);
    trial_run(&trial, &replay->testbed, false);
    *passes = trial_error(&trial) <= replay->inquiry->tolerance;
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
    const bool doubles = subject_has_doubles(replay->subject);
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
    trial_run(&trial, &replay->testbed, true);
    return keep_trial(replay, &trial, "fewest", error);
}

static bool run_all(Replay *replay, GError **error)
{
    const GArray *modes = replay->inquiry->modes;
    bool usable = false;
    progress_say("replaying launch %ld, of %.80s", replay->subject->capture->number,
                 replay->subject->name);
    bool going = run_ieee(replay, &usable, error);
    for (guint i = 0; going && usable && i < modes->len; i++) {
        g_auto(Trial) trial = trial_begin(&g_array_index(modes, Mode, i));
        trial_run(&trial, &replay->testbed, true);
        going = conclude_trial(replay, &trial, error);
    }
    const bool searches =
        usable && replay->inquiry->tolerance > 0 && json_array_size(replay->subject->sites) > 0;
    return going && (!searches || search(replay, error));
}

bool replay_launch(const Subject *subject, const Inquiry *inquiry, Sink sink, GError **error)
{
    Replay replay = {subject, inquiry, .sink = sink};
    const bool replayed = run_all(&replay, error);
    testbed_clear(&replay.testbed);
    return replayed;
}
