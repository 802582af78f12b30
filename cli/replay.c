#include <string.h>

#include "cli/commands.h"
#include "cli/modes.h"
#include "cli/output.h"
#include "cli/question.h"
#include "cli/recorded.h"
#include "formats/word.h"
#include "replay/replay.h"
#include "report/replay/replay.h"

enum {
    KEY_AS = KEY_OWN,
    KEY_SAMPLES,
    KEY_TYPE,
    KEY_BLAME,
    KEY_KERNEL,
    KEY_SUB_GROUP,
    KEY_TIMEOUT,
};

enum {
    DEFAULT_SAMPLES = 59, /* the fewest that give 95% of runs a confidence of 95% */
    SAMPLE_LIMIT = 100000,
    SUB_GROUP_LIMIT = 1024,
    TIMEOUT_LIMIT = 1000000,
};

#define DEFAULT_MODES "f16,bf16,sr,fast-math"

static const struct argp_option options[] = {
    {"as", KEY_AS, "MODE,...", 0,
     "The arithmetics to replay under (default: " DEFAULT_MODES ", and f32 if a kernel has f64)",
     1},
    {"tolerance", KEY_TOLERANCE, "T", 0,
     "The relative error that you accept in every value: find the fewest bits that meet it, and "
     "exit 1 unless some mode is shown to",
     1},
    {"blame", KEY_BLAME, NULL, 0,
     "Find the instructions that need the precision, and the first infinity or NaN", 1},
    {"samples", KEY_SAMPLES, "N", 0, "Runs of each mode that has noise (default: 59)", 2},
    {"seed", KEY_SEED, "N", 0, "Of the noise (default: 1)", 2},
    {"type", KEY_TYPE, "ARG=TYPE", 0,
     "Read an output, by its name or its argument's index, as f64, f32, f16, bf16, i32, u8..., or "
     "as "
     "a struct such as f32:f32:i32",
     2},
    {"kernel", KEY_KERNEL, "PATTERN", 0, "Which kernels, such as force,'md::step*' (default: all)",
     2},
    {"sub-group", KEY_SUB_GROUP, "N", 0,
     "The size of OpenCL's sub-groups (default: as recorded, else what reproduces the recording)",
     2},
    {"timeout", KEY_TIMEOUT, "SECONDS", 0,
     "When a rewritten kernel has hung (default: 20 and more, by the time that ieee takes)", 2},
    {"device", KEY_DEVICE, "DEVICE", 0, "cuda:N or opencl:N (default: the first that suits)", 2},
    {"out", KEY_OUT, "DIR", 0, "Write the run and its report here", 3},
    {0},
};

typedef struct {
    const char *folder;
    const char *pattern;
    GArray *modes;
    bool modes_named;
    GPtrArray *types; /* the words of --type */
    GPtrArray *launches;
    char device[RECORDED_DEVICE_SIZE];
    ReplaySettings settings;
} Question;

/* Ends the word after its name. */
static bool split_type(char *word, Fields *fields, GError **error)
{
    char *sign = strrchr(word, '=');
    if (!sign || sign == word) {
        return FAIL(error, FAULT_INPUT,
                    "--type is ARG=TYPE, such as force=f32 or 3=f64; not '%.80s'", word);
    }
    *sign = '\0';
    g_auto(GStrv) names = g_strsplit(sign[1] ? sign + 1 : " ", ":", -1);
    if (g_strv_length(names) > VIEWS_MOST_FIELDS) {
        return FAIL(error, FAULT_INPUT, "--type takes a struct of up to %d fields",
                    VIEWS_MOST_FIELDS);
    }
    for (fields->count = 0; names[fields->count]; fields->count++) {
        if (!word_find_type(names[fields->count], CHAR_BIT, &fields->types[fields->count], error)) {
            return false;
        }
    }
    return true;
}

static bool take_types(GPtrArray *types, const char *value, GError **error)
{
    g_auto(GStrv) words = g_strsplit(*value ? value : " ", ",", -1);
    for (char **word = words; *word; word++) {
        Fields fields = {0};
        g_ptr_array_add(types, g_strdup(g_strstrip(*word)));
        if (!split_type(*word, &fields, error)) {
            return false;
        }
    }
    return true;
}

static bool take(void *data, int key, const char *value, GError **error)
{
    Question *question = ((Request *)data)->own;
    ReplaySettings *settings = &question->settings;
    switch (key) {
    case KEY_AS:
        question->modes_named = true;
        return modes_take(question->modes, value, error);
    case KEY_TYPE:
        return take_types(question->types, value, error);
    case KEY_SAMPLES:
        return arguments_take_count(&settings->samples, "--samples", value, 2, SAMPLE_LIMIT, error);
    case KEY_SUB_GROUP:
        return arguments_take_count(&settings->sub_group, "--sub-group", value, 1, SUB_GROUP_LIMIT,
                                    error);
    case KEY_TIMEOUT:
        return arguments_take_count(&settings->timeout_seconds, "--timeout", value, 1,
                                    TIMEOUT_LIMIT, error);
    case KEY_BLAME:
        settings->blame = true;
        return true;
    case KEY_KERNEL:
        question->pattern = value;
        return true;
    default:
        return question->folder ? FAIL(error, FAULT_INPUT,
                                       "replay takes one DIR, and was also given '%.80s'", value)
                                : arguments_take_folder(&question->folder, value, error);
    }
}

static bool check_question(const Request *request, GError **error)
{
    Question *question = request->own;
    question->settings.seed = request->settings.seed;
    question->settings.tolerance = request->settings.tolerance;
    if (request->device && !g_regex_match_simple("^(cuda|opencl)(:[0-9]{1,4})?\\z", request->device,
                                                 G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        return FAIL(error, FAULT_INPUT, "a replay's --device is cuda:N or opencl:N, not '%.80s'",
                    request->device);
    }
    if (request->device) {
        g_autofree char *lower = g_ascii_strdown(request->device, -1);
        g_snprintf(question->device, sizeof question->device, "%s%s", lower,
                   strchr(lower, ':') ? "" : ":0");
    }
    question->settings.device = question->device;
    return question->folder ||
           FAIL(error, FAULT_INPUT, "replay needs the DIR that `fpmap record --out DIR` wrote");
}

static bool complete_question(Question *question, GError **error)
{
    bool doubles = false;
    for (guint i = 0; i < question->launches->len; i++) {
        doubles |= launch_has_doubles(question->launches->pdata[i]);
    }
    for (guint i = 0; i < question->types->len; i++) {
        Fields fields = {0};
        char *word = question->types->pdata[i];
        if (!split_type(word, &fields, error) ||
            !recorded_set_type(question->launches, word, &fields, error)) {
            return false;
        }
    }
    return question->modes_named ||
           modes_take(question->modes, doubles ? "f32," DEFAULT_MODES : DEFAULT_MODES, error);
}

static bool conduct(const Request *request, const Execution *execution, GError **error)
{
    const Question *question = request->own;
    return replay_launches(question->launches, &question->settings, question_sink(execution),
                           error) &&
           journal_flush(execution->journal, error);
}

static bool conclude(const Request *request, const Run *run, GError **error)
{
    const Question *question = request->own;
    g_auto(Rows) rows;
    rows_init(&rows, run, "replay");
    g_autofree char *findings = replay_findings(&rows);
    output_verdict(findings, request->json);
    return replay_check(&rows, question->modes_named, error);
}

bool replay_command(int argc, char **argv, GError **error)
{
    static const Key keys[] = {KEY_ATOL, KEY_NORM, KEY_JSON, 0};
    const Syntax syntax = {
        options, "DIR",
        "Run recorded kernels again under other arithmetic. DIR is from `fpmap record`, or from "
        "the "
        "Intercept Layer for OpenCL Applications. ieee always runs first and is compared with the "
        "recording; the other modes are judged against it.\v" MODES_HELP
        "  fpmap replay hacc --as f16,sr,sr+fast-math --tolerance 1e-4 --blame",
        take};
    g_autoptr(GArray) modes = g_array_new(FALSE, FALSE, sizeof(Mode));
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    Question question = {.pattern = "*",
                         .modes = modes,
                         .types = types,
                         .launches = launches,
                         .settings = {modes, .samples = DEFAULT_SAMPLES}};
    DeviceInfo device = {0};
    g_auto(Request) request;
    request_init(&request, &question);
    return request_parse(&request, keys, &syntax, argc, argv, error) &&
           check_question(&request, error) &&
           recorded_read(launches, question.folder, question.pattern, error) &&
           complete_question(&question, error) &&
           recorded_choose_device(launches, question.device, &device, error) &&
           question_answer_compiled(&request, "replay", &device, conduct, conclude, error);
}
