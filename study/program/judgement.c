#include "study/program/judgement.h"

#include "study/program/contents.h"
#include "study/program/printed/compare.h"

const char *output_kind_name(OutputKind kind)
{
    static const char *const names[] = {
        [OUTPUT_PRINTED] = "printed", [OUTPUT_FILE] = "file", [OUTPUT_DEVICE] = "device"};
    return names[kind];
}

const char *failure_name(Failure failure)
{
    static const char *const names[FAILURE_NONE + 1] = {
        [FAILURE_STOPPED] = "stopped",         [FAILURE_SIGNAL] = "signal",
        [FAILURE_EXIT_STATUS] = "exit status", [FAILURE_MISSING] = "missing output",
        [FAILURE_NOT_FINITE] = "not finite",   [FAILURE_TEXT] = "other text",
        [FAILURE_INTEGER] = "other integer",   [FAILURE_LENGTH] = "other length",
    };
    return names[failure];
}

static void judge_end(const Answer *first, const Answer *sample, Findings *findings)
{
    g_autofree char *is = answer_describe_end(sample);
    g_autofree char *was = answer_describe_end(first);
    if (sample->stopped && !findings->criteria.stop_is_miss) {
        findings_doubt(findings, NULL, "it %s", is);
        findings->has_unmeasured = true;
    } else if (sample->stopped || sample->signal) {
        findings_fail(findings, sample->stopped ? FAILURE_STOPPED : FAILURE_SIGNAL, NULL, "it %s",
                      is);
    } else {
        findings_fail(findings, FAILURE_EXIT_STATUS, NULL, "it %s, and unmodified it %s", is, was);
    }
}

/* The samples that have a channel in the form that the baseline has. */
static GPtrArray *channels_like(const Channel *first, guint index, const GPtrArray *samples,
                                Findings *findings)
{
    GPtrArray *channels = g_ptr_array_new();
    FOR_EACH (const Answer, sample, samples) {
        const Channel *channel = answer_channel(sample, index);
        if (channel->problem || !channel->transcript != !first->transcript) {
            findings_fail(findings, FAILURE_MISSING, NULL, "%s %s", channel->name,
                          channel->problem ? channel->problem : "is another kind of file");
        } else {
            g_ptr_array_add(channels, (void *)channel);
        }
    }
    return channels;
}

static guint8 *judge_transcript(const PrintedFacts *facts, const GPtrArray *channels,
                                OutputKind kind, Findings *findings)
{
    g_autoptr(GArray) alignments = g_array_new(FALSE, FALSE, sizeof(Alignment));
    g_array_set_clear_func(alignments, (GDestroyNotify)alignment_clear);
    FOR_EACH (const Channel, channel, channels) {
        const Alignment alignment = facts_align(facts, channel->transcript);
        g_array_append_val(alignments, alignment);
    }
    return printed_compare(facts, alignments, kind, findings);
}

static void add_array_sample(ArrayRuns *runs, const Channel *channel, bool rebuilt,
                             Findings *findings)
{
    NumberArray array = channel->array;
    if (rebuilt && channel->is_raw && array.type == &format_table[FORMAT_F64] &&
        2 * array.size == runs->reference.size) {
        array.type = &format_table[FORMAT_F32];
    }
    if (array_length(&array) == array_length(&runs->reference)) {
        g_array_append_val(runs->samples, array);
    } else {
        findings_fail(findings, FAILURE_LENGTH, NULL, "%s has %s values, and had %s", channel->name,
                      text_count((double)array_length(&array)).text,
                      text_count((double)array_length(&runs->reference)).text);
    }
}

static char *place_in_file(const ValuePair *pair, const void *context G_GNUC_UNUSED)
{
    return g_strdup_printf("element %zu", pair->index);
}

static void judge_array(const Baseline *baseline, guint index, const GPtrArray *channels,
                        Findings *findings)
{
    const Channel *first = answer_channel(baseline->first, index);
    g_auto(ArrayRuns) runs = array_runs_new();
    runs.reference = first->array;
    runs.depends = baseline->channels[index].array_depends;
    FOR_EACH (const Answer, run, baseline->runs) {
        g_array_append_val(runs.unmodified, answer_channel(run, index)->array);
    }
    FOR_EACH (const Channel, channel, channels) {
        add_array_sample(&runs, channel, baseline->first->spec->rebuilt, findings);
    }
    Scorecard card = scorecard_new(&findings->criteria);
    if (runs.samples->len > 0) {
        array_runs_score(&runs, &card);
    }
    findings_add_output(
        findings, &(OutputLabel){OUTPUT_FILE, first->name, false, place_in_file, NULL}, &card);
}

static void judge_channels(const Baseline *baseline, const GPtrArray *samples, Findings *findings)
{
    FOR_EACH (const Channel, first, baseline->first->channels) {
        g_autoptr(GPtrArray) channels = channels_like(first, first_index, samples, findings);
        const PrintedFacts *facts = baseline->channels[first_index].printed;
        const OutputKind kind = first_index < FIRST_FILE_CHANNEL ? OUTPUT_PRINTED : OUTPUT_FILE;
        g_ptr_array_add(findings->judgement->significance->digits,
                        facts ? judge_transcript(facts, channels, kind, findings) : NULL);
        if (!facts) {
            judge_array(baseline, first_index, channels, findings);
        }
    }
}

static void judge_device(const Baseline *baseline, const GPtrArray *samples, Findings *findings)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    FOR_EACH (const Answer, sample, samples) {
        if (sample->copies) {
            g_ptr_array_add(copies, sample->copies);
        }
    }
    const bool has_arrays = baseline->device && baseline->first->copies->made > 0;
    if (has_arrays && copies->len == samples->len) {
        device_compare(baseline->device, copies, findings);
        findings->judgement->judged_device = true;
    } else if (has_arrays || baseline->first->spec->device) {
        findings_doubt(findings, "Print the answer, or write it to a file for --output",
                       "no copy from the device to the host was seen");
    }
}

static void require_evidence(const Baseline *baseline, Findings *findings)
{
    const AnswerSpec *spec = baseline->first->spec;
    if (findings->has_evidence || findings->judgement->reason) {
        return;
    }
    findings_doubt(
        findings,
        baseline_judges_device(baseline)
            ? "Print the answer, or write it to a file for --output"
            : "Name other lines or files, or judge the arrays with --output device",
        "there is nothing to judge: no number %s was seen to depend on the GPU's arithmetic",
        spec->match   ? "on the lines that match"
        : spec->files ? "that it prints or writes"
                      : "that it prints or copies back");
}

static void clear_output(void *data)
{
    OutputScore *output = data;
    g_free(output->name);
    g_free(output->place);
    g_free(output->reason);
    g_free(output->remedy);
}

static Judgement *blank_judgement(const Tolerance *tolerance)
{
    Judgement *judgement = g_new(Judgement, 1);
    *judgement = (Judgement){VERDICT_MET, FAILURE_NONE,
                             .outputs = g_array_new(FALSE, FALSE, sizeof(OutputScore)),
                             .tolerance = *tolerance, .significance = g_new(Significance, 1)};
    g_array_set_clear_func(judgement->outputs, clear_output);
    judgement->significance->digits = g_ptr_array_new_with_free_func(g_free);
    return judgement;
}

Judgement *judgement_new(Baseline *baseline, Answer *const *samples, size_t count,
                         const Criteria *criteria)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Findings findings = {*criteria, blank_judgement(&criteria->tolerance), .names = names};
    findings.criteria.met_margin = fmax(criteria->met_margin, 1);
    findings.criteria.miss_margin = fmax(criteria->miss_margin, 1);
    /* A run that exits with another status has still said all that it had to. */
    g_autoptr(GPtrArray) finished = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        baseline_observe(baseline, samples[i]);
        if (!answer_ends_like(samples[i], baseline->first)) {
            judge_end(baseline->first, samples[i], &findings);
        }
        if (!samples[i]->stopped && samples[i]->signal == baseline->first->signal) {
            g_ptr_array_add(finished, samples[i]);
        }
    }
    findings.digits_suffice =
        baseline->first->spec->device && baseline->device && device_depends(baseline->device);
    judge_channels(baseline, finished, &findings);
    if (finished->len > 0 && baseline_judges_device(baseline)) {
        judge_device(baseline, finished, &findings);
    }
    require_evidence(baseline, &findings);
    findings_finish(&findings);
    return findings.judgement;
}

void judgement_record_output(const Judgement *judgement, const OutputScore *output, json_t *record)
{
    record_set_text(record, "place", output->place);
    record_set_integer(record, "values", (long long)output->count);
    record_set_text(record, "value", text_exact(output->value).text);
    record_set_text(record, "reference", text_exact(output->reference).text);
    record_set_number(record, "rel_error", output->error);
    record_set_number(record, "norm_error", output->norm_error);
    record_set_number(record, "significant_bits", output->significant_bits);
    record_set_number(record, "significant_digits", output->significant_digits);
    record_set_text(record, "outcome", failure_name(output->failure));
    if (tolerance_is_given(&judgement->tolerance)) {
        verdict_record(record, &judgement->tolerance, output->verdict, output->reason,
                       output->remedy);
    }
}

void judgement_free(Judgement *judgement)
{
    if (judgement) {
        g_free(judgement->reason);
        g_free(judgement->remedy);
        g_array_unref(judgement->outputs);
        g_ptr_array_unref(judgement->significance->digits);
        g_free(judgement->significance);
        g_free(judgement);
    }
}
