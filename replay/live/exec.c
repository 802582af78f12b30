#include "replay/live/exec.h"

#include <math.h>
#include <string.h>

#include "replay/live/checks.h"
#include "replay/live/culprits.h"
#include "replay/live/nan.h"
#include "replay/recording/environment.h"
#include "replay/recording/names.h"
#include "study/program/marks.h"

enum {
    UNMODIFIED_RUNS = 2,
    TERMINAL_ROWS = 24,
    RECORDED_LINES = 200,
};

typedef struct {
    Runs *runs;
    Sink sink;
    GPtrArray *outcomes; /* of ModeOutcome */
} Exec;

/* `params` has pairs of a name and a text, and then NULL. */
static json_t *begin_record(const Exec *exec, const char *name, const char *format,
                            const char *variant, const char *const *params)
{
    g_autoptr(json_t) fields = json_object();
    g_autofree char *program = g_path_get_basename(exec->runs->request->command[0]);
    record_set_text(fields, "program", program);
    for (; params && *params; params += 2) {
        record_set_text(fields, params[0], params[1]);
    }
    json_t *record = record_new("exec", name, format, variant, fields);
    record_set_text(record, "status", "ok");
    return record;
}

static bool keep(const Exec *exec, json_t *record, GError **error)
{
    return exec->sink.keep(exec->sink.data, record, error);
}

static double slowdown_of(const Exec *exec, const ModeOutcome *outcome)
{
    return outcome->kernel_seconds / exec->runs->log.seconds;
}

/* An output can be no better than "not shown" where its mode is for want of coverage. */
static bool keep_outputs(const Exec *exec, const ModeOutcome *outcome, GError **error)
{
    const Judgement *judgement = outcome->judgement;
    for (guint i = 0; outcome_counts(outcome) && i < judgement->outputs->len; i++) {
        const OutputScore *output = &g_array_index(judgement->outputs, OutputScore, i);
        g_autoptr(json_t) record =
            begin_record(exec, "output", output_kind_name(output->kind), outcome->mode.name,
                         (const char *[]){"output", output->name, NULL});
        judgement_record_output(judgement, output, record);
        if (outcome->reach.gap && output->verdict == VERDICT_MET &&
            tolerance_is_given(&judgement->tolerance)) {
            verdict_record(record, &judgement->tolerance, VERDICT_NOT_SHOWN, outcome->reach.gap,
                           outcome->reach.remedy);
        }
        record_set_flag(record, "unsteady", output->is_unsteady);
        record_set_flag(record, "all_digits_hold", output->all_digits_hold);
        record_set_flag(record, "noisy", outcome->mode.noise != NOISE_NONE);
        record_set_flag(record, "emulated", true);
        record_set_number(record, "slowdown", slowdown_of(exec, outcome));
        if (!keep(exec, record, error)) {
            return false;
        }
    }
    return true;
}

static json_t *describe_marks(const Exec *exec, const ModeOutcome *outcome)
{
    g_autoptr(GArray) lines = marks_find(exec->runs->baseline, outcome->judgement, RECORDED_LINES);
    json_t *described = json_array();
    FOR_EACH (const MarkedLine, line, lines) {
        json_t *entry = json_object();
        json_t *noise = json_array();
        FOR_EACH (const Mark, mark, line->marks) {
            if (mark->kind == MARK_NOISE) {
                json_array_append_new(
                    noise, json_pack("[II]", (json_int_t)mark->start, (json_int_t)mark->length));
            }
        }
        record_set_text(entry, "source", line->source);
        record_set_integer(entry, "line", (long long)line->number);
        record_set_text(entry, "text", line->text);
        json_object_set_new(entry, "noise", noise);
        json_array_append_new(described, entry);
    }
    return described;
}

/* Marks are for the digits of the program as it is, and not for those of a narrower one. */
static bool has_marks(const ModeOutcome *outcome)
{
    bool is_text = false;
    FOR_EACH (const OutputScore, output, outcome->judgement->outputs) {
        is_text |= output->kind != OUTPUT_DEVICE;
    }
    return is_text && outcome->mode.noise != NOISE_NONE && outcome->mode.exponent_bits == 0 &&
           outcome_counts(outcome);
}

static bool keep_summary(const Exec *exec, const ModeOutcome *outcome, GError **error)
{
    const Judgement *judgement = outcome->judgement;
    const bool counts = outcome_counts(outcome);
    g_autoptr(json_t) record = begin_record(exec, "summary", "program", "default",
                                            (const char *[]){"mode", outcome->mode.name, NULL});
    if (tolerance_is_given(&judgement->tolerance)) {
        verdict_record(record, &judgement->tolerance, outcome->verdict, outcome->reason,
                       outcome->remedy);
    } else {
        record_set_text(record, "verdict_reason", outcome->reason);
        record_set_text(record, "verdict_remedy", outcome->remedy);
    }
    record_set_text(record, "outcome", counts ? failure_name(judgement->failure) : NULL);
    record_set_number(record, "worst_error", counts ? judgement->value_error : (double)NAN);
    record_set_integer(record, "samples", outcome->answers->len);
    record_set_flag(record, "noisy", outcome->mode.noise != NOISE_NONE);
    record_set_flag(record, "idle", !counts);
    record_set_number(record, "covered", outcome->reach.share);
    record_set_text(record, "left", outcome->reach.gap);
    record_set_number(record, "slowdown", slowdown_of(exec, outcome));
    record_set_number(record, "wall_slowdown", outcome->seconds / exec->runs->seconds);
    if (has_marks(outcome)) {
        json_object_set_new(record, "printed", describe_marks(exec, outcome));
    }
    return keep(exec, record, error);
}

static bool keep_kernels(const Exec *exec, GError **error)
{
    const RunLog *log = &exec->runs->log;
    FOR_EACH (const KernelLog, kernel, log->kernels) {
        g_autofree char *name = names_plain(kernel->name);
        g_autoptr(json_t) record = begin_record(exec, "kernel", "program", "default",
                                                (const char *[]){"kernel", kernel->name, NULL});
        record_set_text(record, "kernel", name);
        record_set_integer(record, "launches", kernel->launches);
        record_set_number(record, "seconds", kernel->seconds);
        record_set_number(record, "time_share", kernel->seconds / log->seconds);
        FOR_EACH (const ModeOutcome, outcome, exec->outcomes) {
            json_t *entry = json_object_get(outcome->reach.kernels, kernel->name);
            record_set_text(record, "left", json_string_value(json_object_get(entry, "reason")));
            record_set_text(record, "unemulated",
                            json_string_value(json_object_get(entry, "unemulated")));
            record_set_flag(record, "matters", record_flag(entry, "matters"));
        }
        if (!keep(exec, record, error)) {
            return false;
        }
    }
    return true;
}

static bool keep_program(const Exec *exec, GError **error)
{
    const Runs *runs = exec->runs;
    g_autoptr(json_t) record = begin_record(exec, "program", "program", "default", NULL);
    g_autofree char *set_aside = baseline_describe_set_aside(runs->baseline);
    record_set_number(record, "seconds", runs->log.seconds);
    record_set_number(record, "wall_seconds", runs->seconds);
    record_set_integer(record, "launches", runs->log.launches);
    record_set_integer(record, "runs", runs->made);
    record_set_text(record, "set_aside", set_aside);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    FOR_EACH (const KernelLog, kernel, runs->log.kernels) {
        g_ptr_array_add(kernels, kernel->name);
    }
    g_autofree char *settings = environment_describe_changes(kernels);
    record_set_text(record, "settings", settings);
    return keep(exec, record, error);
}

/* With no --as, a tolerance or --blame is about f32 alone. */
static bool asks_digits(const ExecRequest *request)
{
    return !tolerance_is_given(&request->tolerance) && !request->blames;
}

int exec_count_runs(const ExecRequest *request)
{
    if (request->finds_nan) {
        return 1;
    }
    int count = UNMODIFIED_RUNS +
                (request->modes->len > 0 ? 0 : 1 + asks_digits(request) * request->samples);
    FOR_EACH (const Mode, mode, request->modes) {
        count += mode->noise == NOISE_NONE ? 1 : request->samples;
    }
    return count;
}

static void add_mode(const Exec *exec, const char *name)
{
    Mode mode = mode_ieee();
    mode_parse(name, &mode, NULL);
    g_ptr_array_add(exec->outcomes, outcome_new(&mode));
}

static void choose_modes(const Exec *exec)
{
    const ExecRequest *request = exec->runs->request;
    FOR_EACH (const Mode, mode, request->modes) {
        g_ptr_array_add(exec->outcomes, outcome_new(mode));
    }
    if (request->modes->len == 0 && asks_digits(request)) {
        add_mode(exec, "sr");
    }
    if (request->modes->len == 0) {
        add_mode(exec, "f32");
    }
}

/* Kernels with no doubles can still be asked whether their own rounding errors are small enough. */
static bool falls_back_to_noise(const Exec *exec)
{
    const ModeOutcome *only = exec->outcomes->pdata[0];
    return exec->runs->request->modes->len == 0 && exec->outcomes->len == 1 && !only->fault &&
           only->reach.altered == 0 && !only->reach.gap;
}

static json_t *inspect(const Runs *runs, const DeviceInfo *device)
{
    const bool is_cuda = g_str_has_prefix(device->architecture, "sm_");
    return reach_inspect(
        runs, is_cuda ? (int)g_ascii_strtoll(device->architecture + strlen("sm_"), NULL, 10) : 0);
}

static bool run_modes(const Exec *exec, const DeviceInfo *device, GError **error)
{
    Runs *runs = exec->runs;
    g_autoptr(GArray) recipes = g_array_new(FALSE, FALSE, sizeof(Recipe));
    FOR_EACH (const ModeOutcome, outcome, exec->outcomes) {
        outcome_add_recipes(outcome, runs->request, recipes);
    }
    runs_prepare(runs, (const Recipe *)(void *)recipes->data, recipes->len);
    g_autoptr(json_t) inspected = inspect(runs, device);
    for (guint i = 0; i < exec->outcomes->len; i++) {
        if (!outcome_run(exec->outcomes->pdata[i], runs, inspected, error)) {
            return false;
        }
        if (falls_back_to_noise(exec)) {
            add_mode(exec, "sr");
            runs->planned += runs->request->samples;
        }
    }
    if (runs->request->modes->len == 0 && !asks_digits(runs->request) && exec->outcomes->len > 1) {
        g_ptr_array_remove_index(exec->outcomes, 0);
    }
    /* If no mode's run came to an end, there are no numbers to ask about. */
    bool any_ended = false;
    FOR_EACH (const ModeOutcome, outcome, exec->outcomes) {
        any_ended |= !outcome->stopped && !outcome->fault;
    }
    return !any_ended || outcome_probe(runs, error);
}

/* The first mode that has an error to explain. */
static bool blame(const Exec *exec, GError **error)
{
    FOR_EACH (const ModeOutcome, outcome, exec->outcomes) {
        const Judgement *judgement = outcome->judgement;
        if (outcome_counts(outcome) && judgement->verdict != VERDICT_MET && judgement->error > 0) {
            g_autoptr(json_t) record =
                begin_record(exec, "blame", "program", "default",
                             (const char *[]){"mode", outcome->mode.name, NULL});
            return culprits_find(exec->runs, outcome, record, error) && keep(exec, record, error);
        }
    }
    return true;
}

static bool find_nan(const Exec *exec, const DeviceInfo *device, GError **error)
{
    const GArray *modes = exec->runs->request->modes;
    const Mode mode = modes->len > 0 ? g_array_index(modes, Mode, 0) : mode_ieee();
    g_autoptr(json_t) record = begin_record(exec, "nan", "program", mode.name, NULL);
    g_autoptr(json_t) inspected = inspect(exec->runs, device);
    return nan_find(exec->runs, &mode, inspected, record, error) && keep(exec, record, error);
}

bool exec_study(Runs *runs, const DeviceInfo *device, Sink sink, bool colour, char **marked,
                GError **error)
{
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free);
    const Exec exec = {runs, sink, outcomes};
    if (runs->request->finds_nan) {
        return find_nan(&exec, device, error);
    }
    choose_modes(&exec);
    if (!runs_complete_baseline(runs, error) || !run_modes(&exec, device, error)) {
        return false;
    }
    g_auto(LiveRun) control = {0};
    FOR_EACH (ModeOutcome, outcome, outcomes) {
        outcome_judge(outcome, runs);
        if (!checks_make(outcome, runs, &control, error)) {
            return false;
        }
        if (!*marked && has_marks(outcome)) {
            *marked = marks_render(runs->baseline, outcome->judgement, TERMINAL_ROWS, colour);
        }
        if (!keep_outputs(&exec, outcome, error) || !keep_summary(&exec, outcome, error)) {
            return false;
        }
    }
    return keep_kernels(&exec, error) && keep_program(&exec, error) &&
           (!runs->request->blames || blame(&exec, error));
}
