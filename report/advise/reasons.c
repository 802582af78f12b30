#include "report/advise/reasons.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "formats/format.h"
#include "formats/word.h"

/* A format that loses bits above f32's smallest normal number, 2^-126, has a narrow range. */
enum {
    F32_LEAST_NORMAL = -126
};

static const char *bound_of(const Prediction *prediction)
{
    return prediction->latency_bound ? "latency" : "throughput";
}

static bool is_packed(const Prediction *prediction)
{
    return strcmp(prediction->variant, "packed") == 0;
}

static bool is_narrow(const Prediction *prediction, Format *format)
{
    return format_find(prediction->format, format, NULL) &&
           format_least_full_exponent(format, false) > F32_LEAST_NORMAL;
}

/* What a user must know before taking a format, as sentences. */
static GPtrArray *cautions_of(const Prediction *prediction)
{
    GPtrArray *cautions = g_ptr_array_new_with_free_func(g_free);
    const char *name = prediction->format;
    Format format;
    if (is_narrow(prediction, &format)) {
        g_ptr_array_add(
            cautions,
            g_strdup_printf("%s has a narrow range: it keeps all its bits only from %.2g to %.2g.",
                            name, ldexp(1, (int)format_least_full_exponent(&format, false)),
                            word_largest(format_word(&format))));
    }
    if (is_packed(prediction)) {
        g_ptr_array_add(cautions,
                        g_strdup_printf("Packed %s needs two numbers in each thread.", name));
    }
    if (prediction->emulated) {
        g_ptr_array_add(cautions, g_strdup_printf("%s is emulated on this device.", name));
    }
    return cautions;
}

static void append_cautions(GString *text, const Prediction *prediction)
{
    g_autoptr(GPtrArray) cautions = cautions_of(prediction);
    for (guint i = 0; i < cautions->len; i++) {
        g_string_append_printf(text, "  %s\n", (char *)cautions->pdata[i]);
    }
}

static void append_best(GString *text, const Choice *choice)
{
    const Prediction *best = choice->best;
    g_autofree char *label = choice_label(best);
    g_string_append_printf(text, "Use %s: the fastest format with %.4g bits", label,
                           choice->need.bits);
    if (isfinite(choice_slowdown(choice, best)) && strcmp(best->format, "f32") != 0) {
        g_string_append_printf(text, ", at %s times f32's time",
                               text_figure(choice_slowdown(choice, best)).text);
    }
    g_string_append_printf(text, ".\n  Its weakest operation, %s, has %.1f bits.\n", best->weakest,
                           best->bits);
    g_string_append_printf(text, "  It is %s-bound, and %s is %.0f%% of its cost.\n",
                           bound_of(best), best->limiting, 100 * best->share);
    append_cautions(text, best);
}

/* The usual formats that the run left out, and that could have won. */
static void append_unmeasured(GString *text, const Choice *choice)
{
    g_auto(GStrv) usual = g_strsplit(FORMAT_DEFAULTS, ",", -1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (char **name = usual; *name; name++) {
        bool wanted = choice_could_win(choice, *name);
        FOR_EACH (const Prediction, prediction, choice->predictions) {
            wanted = wanted && strcmp(prediction->format, *name) != 0;
        }
        if (wanted) {
            text_list_add(list, *name);
        }
    }
    if (list->len > 0) {
        g_string_append_printf(
            text, "The choice is among this run's formats, and it did not measure %s.\n",
            list->str);
    }
}

char *reasons_text(const Choice *choice)
{
    GString *text = g_string_new(NULL);
    append_best(text, choice);
    append_unmeasured(text, choice);
    const Prediction *second = choice->runner_up;
    if (!second) {
        g_string_append(text, "No other format in this run meets the need.\n");
        return g_string_free(text, FALSE);
    }
    g_autofree char *label = choice_label(second);
    g_string_append_printf(text, "Runner-up: %s, which takes %s times as long and has %.1f bits.\n",
                           label, text_figure(second->nanoseconds / choice->best->nanoseconds).text,
                           second->bits);
    append_cautions(text, second);
    return g_string_free(text, FALSE);
}

static void add_remarks(Table *table, const Prediction *prediction)
{
    g_autoptr(GString) remarks = g_string_new(NULL);
    Format format;
    if (prediction->missing) {
        g_string_printf(remarks, "no %s was measured", prediction->missing);
    }
    if (is_narrow(prediction, &format)) {
        text_list_add(remarks, "narrow range");
    }
    if (is_packed(prediction)) {
        text_list_add(remarks, "two numbers a thread");
    }
    if (prediction->emulated) {
        text_list_add(remarks, "emulated");
    }
    table_cell(table, "%s", remarks->str);
}

Table *reasons_table(const Choice *choice)
{
    static const Column columns[] = {
        {"format", CELL_FORMAT},   {"time / f32's", CELL_NUMBER},
        {"bits", CELL_NUMBER},     {"enough", CELL_TEXT},
        {"limited by", CELL_TEXT}, {"bound", CELL_TEXT},
        {"", CELL_LONG},           {NULL, CELL_TEXT},
    };
    static const char *const answers[] = {
        [VERDICT_NOT_MET] = "no", [VERDICT_NOT_SHOWN] = "too close", [VERDICT_MET] = "yes"};
    Table *table = table_new("Predicted for this mix", "", columns);
    FOR_EACH (const Prediction, each, choice->predictions) {
        const bool known = isfinite(each->nanoseconds);
        const char *enough = answers[choice_judge(choice, each)];
        g_autofree char *label = choice_label(each);
        table_begin_line(table, "", false);
        table_text(table, label);
        table_figure(table, choice_slowdown(choice, each));
        table_tenths(table, each->bits, "");
        table_text(table, known ? enough : "");
        table_text(table, known ? each->limiting : "");
        table_text(table, known ? bound_of(each) : "");
        add_remarks(table, each);
    }
    return table;
}

static json_t *prediction_to_json(const Choice *choice, const Prediction *prediction)
{
    json_t *object = json_object();
    record_set_text(object, "format", prediction->format);
    record_set_text(object, "variant", prediction->variant);
    json_object_set_new(object, "meets",
                        json_boolean(choice_judge(choice, prediction) == VERDICT_MET));
    if (prediction->missing) {
        record_set_text(object, "missing", prediction->missing);
        return object;
    }
    record_set_number(object, "slowdown", choice_slowdown(choice, prediction));
    record_set_number(object, "gops", 1 / prediction->nanoseconds);
    record_set_number(object, "bits", prediction->bits);
    record_set_text(object, "weakest", prediction->weakest);
    record_set_text(object, "limiting", prediction->limiting);
    record_set_text(object, "bound", bound_of(prediction));
    record_set_flag(object, "emulated", prediction->emulated);
    g_autoptr(GPtrArray) cautions = cautions_of(prediction);
    record_set_texts(object, "cautions", cautions);
    return object;
}

json_t *reasons_to_json(const Choice *choice, const Run *run)
{
    json_t *record = json_object();
    record_set_text(record, "kind", "advice");
    record_set_text(record, "device", record_text(run_device(run), "name"));
    json_object_set_new(record, "mix", json_deep_copy(choice->need.mix));
    record_set_text(record, "verdict", verdict_name(choice_verdict(choice)));
    record_set_number(record, "need_bits", choice->need.bits);
    if (choice->need.threads > 0) {
        record_set_integer(record, "threads", (long long)choice->need.threads);
    }
    if (choice->best) {
        json_object_set_new(record, "best", prediction_to_json(choice, choice->best));
    }
    if (choice->runner_up) {
        json_object_set_new(record, "runner_up", prediction_to_json(choice, choice->runner_up));
    }
    json_t *formats = json_array();
    FOR_EACH (const Prediction, each, choice->predictions) {
        json_array_append_new(formats, prediction_to_json(choice, each));
    }
    json_object_set_new(record, "formats", formats);
    return record;
}
