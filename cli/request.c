#include "cli/request.h"

#include "cli/arguments.h"
#include "micro/ops.h"

const Suite *const request_suites[] = {&ops_suite, NULL};

enum {
    KEY_DEVICE = ARGUMENTS_FIRST_KEY,
    KEY_FORMATS,
    KEY_VARIANTS,
    KEY_ONLY,
    KEY_QUICK,
    KEY_FULL,
    KEY_SEED,
    KEY_OUT,
    KEY_RESUME,
    KEY_JSON,
    KEY_FMA,
    KEY_FTZ,
    KEY_FAST_MATH,
};

static const struct argp_option options[] = {
    {"device", KEY_DEVICE, "DEVICE", 0, "cuda:N, hip:N or cpu (default: the first GPU, else cpu)",
     1},
    {"formats", KEY_FORMATS, "LIST", 0,
     "Such as f32,dd,mp512 (default: " FORMAT_DEFAULTS ", and for ops mp1024)", 1},
    {"variants", KEY_VARIANTS, "LIST", 0, "Only these variants", 1},
    {"only", KEY_ONLY, "LIST", 0, "Only these operations", 1},
    {"quick", KEY_QUICK, NULL, 0, "Shorter timings and fewer operands", 2},
    {"full", KEY_FULL, NULL, 0, "Longer timings and more operands", 2},
    {"seed", KEY_SEED, "N", 0, "Of the operands (default: 1)", 2},
    {"out", KEY_OUT, "DIR", 0, "Write the run here (default: runs/DATE-DEVICE)", 3},
    {"resume", KEY_RESUME, NULL, 0, "Finish the run in --out, given the same options", 3},
    {"json", KEY_JSON, NULL, 0, "Print the records, one a line, and not the table", 3},
    {"fma", KEY_FMA, "on|off", 0, "Let the compiler fuse a*b+c (default: on)", 4},
    {"ftz", KEY_FTZ, "on|off", 0, "Flush subnormals to zero (default: off, or on with --fast-math)",
     4},
    {"fast-math", KEY_FAST_MATH, NULL, 0, "Let the compiler approximate division and functions", 4},
    {0},
};

static GPtrArray *choices_of(int key)
{
    GPtrArray *choices = g_ptr_array_new();
    for (const Suite *const *suite = request_suites; *suite; suite++) {
        if (key == KEY_ONLY) {
            (*suite)->list_names(choices);
        } else if (key == KEY_VARIANTS) {
            (*suite)->list_variants(choices);
        } else {
            g_ptr_array_add(choices, (char *)(*suite)->name);
        }
    }
    return choices;
}

static bool take_name(GPtrArray *list, const char *kind, int key, const char *word, GError **error)
{
    Format format;
    const char *name = NULL;
    if (key == KEY_FORMATS) {
        name = format_find(word, &format, error) ? format.name : NULL;
    } else {
        g_autoptr(GPtrArray) choices = choices_of(key);
        name = arguments_choose(kind, word, choices, error);
    }
    if (name) {
        settings_add(list, name);
    }
    return name != NULL;
}

/* Spaces and a stray comma are forgiven; a list with nothing in it is not. */
static bool take_list(GPtrArray *list, const char *kind, int key, const char *value, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(value, ", ", -1);
    bool empty = true;
    for (char **word = words; *word; word++) {
        if (**word && !take_name(list, kind, key, *word, error)) {
            return false;
        }
        empty = empty && !**word;
    }
    return !empty || take_name(list, kind, key, "", error);
}

static bool take_switch(bool *on, const char *option, const char *value, GError **error)
{
    *on = g_ascii_strcasecmp(value, "on") == 0;
    return *on || g_ascii_strcasecmp(value, "off") == 0 ||
           FAIL(error, FAULT_INPUT, "%s is on or off, not '%s'", option, value);
}

static bool take_effort(Settings *settings, const Effort *effort, GError **error)
{
    const bool clash = settings->effort != &effort_standard && settings->effort != effort;
    settings->effort = effort;
    return !clash || FAIL(error, FAULT_INPUT, "--quick and --full exclude each other");
}

static bool take_seed(Settings *settings, const char *value, GError **error)
{
    guint64 seed = 0;
    const bool valid = g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT64, &seed, NULL);
    settings->seed = seed;
    return valid ||
           FAIL(error, FAULT_INPUT, "--seed is a whole number from 0 to 2^63-1, not '%s'", value);
}

static bool take(void *data, int key, const char *value, GError **error)
{
    RunRequest *request = data;
    Settings *settings = &request->settings;
    bool on = false;
    switch (key) {
    case KEY_DEVICE:
        request->device = value;
        return true;
    case KEY_FORMATS:
        return take_list(settings->formats, "format", key, value, error);
    case KEY_VARIANTS:
        return take_list(settings->variants, "variant", key, value, error);
    case KEY_ONLY:
        return take_list(settings->only, "operation", key, value, error);
    case KEY_QUICK:
        return take_effort(settings, &effort_quick, error);
    case KEY_FULL:
        return take_effort(settings, &effort_full, error);
    case KEY_SEED:
        return take_seed(settings, value, error);
    case KEY_OUT:
        return arguments_take_folder(&request->folder, value, error);
    case KEY_RESUME:
        request->resume = true;
        return true;
    case KEY_JSON:
        request->json = true;
        return true;
    case KEY_FMA:
        if (!take_switch(&on, "--fma", value, error)) {
            return false;
        }
        settings->modes.no_contraction = !on;
        return true;
    case KEY_FTZ:
        request->flushing_chosen = true;
        return take_switch(&settings->modes.flush_to_zero, "--ftz", value, error);
    case KEY_FAST_MATH:
        settings->modes.fast_math = true;
        settings->modes.flush_to_zero |= !request->flushing_chosen;
        return true;
    default:
        return take_list(settings->suites, "suite", key, value, error);
    }
}

static void append_choices(GString *about, const char *heading, int key)
{
    g_autoptr(GPtrArray) choices = choices_of(key);
    g_autofree char *listed = arguments_list(choices);
    g_string_append_printf(about, "\n%s: %s", heading, listed);
}

bool request_parse(RunRequest *request, int argc, char **argv, GError **error)
{
    g_autoptr(GString) about = g_string_new("Measure a device with some suites, or with all, and "
                                            "write the records and their report.\vSuites:\n");
    for (const Suite *const *suite = request_suites; *suite; suite++) {
        g_string_append_printf(about, "  %-8s %s\n", (*suite)->name, (*suite)->summary);
    }
    append_choices(about, "Operations", KEY_ONLY);
    append_choices(about, "Variants", KEY_VARIANTS);

    const Syntax syntax = {options, "[SUITE...]", about->str, take};
    if (!arguments_parse(&syntax, argc, argv, request, error)) {
        return false;
    }
    /* "All" is spelt out, so that a run keeps its meaning when a later release has more suites. */
    const bool all = request->settings.suites->len == 0;
    for (const Suite *const *suite = request_suites; all && *suite; suite++) {
        settings_add(request->settings.suites, (*suite)->name);
    }
    return !request->resume || request->folder ||
           FAIL(error, FAULT_INPUT, "--resume needs --out with the folder of the run to finish");
}
