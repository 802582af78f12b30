#include <math.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "core/text.h"
#include "report/fleet/breakdown.h"
#include "report/fleet/diagnosis.h"
#include "report/fleet/lineup.h"
#include "report/fleet/survey.h"

/* Without its sign, a number below this is a fraction, and one from 1 up a percentage. */
#define PLAIN_FRACTION_LIMIT 0.25

enum {
    RUNS_NAMED = 20 /* in the closing lines; the table above them has the rest */
};

enum {
    KEY_BAND = ARGUMENTS_FIRST_KEY,
    KEY_JSON
};

static const struct argp_option options[] = {
    {"band", KEY_BAND, "PERCENT", 0, "How much slower a row may be (default: 5%)", 0},
    {"json", KEY_JSON, NULL, 0, "Print a line of JSON for each RUN, and not the tables", 0},
    {0},
};

typedef struct {
    GPtrArray *base;
    GPtrArray *runs;
    double band;
    bool json;
} Request;

static bool take_band(double *band, const char *value, GError **error)
{
    char *rest = NULL;
    const double number = g_ascii_strtod(value, &rest);
    const bool percent = strcmp(rest + strspn(rest, " "), "%") == 0;
    if (rest == value || (*rest && !percent) || !(number >= 0 && number < 100)) {
        return FAIL(error, FAULT_INPUT,
                    "--band is from 0%% to under 100%%, such as 2.5%%, not '%s'", value);
    }
    if (!percent && number >= PLAIN_FRACTION_LIMIT && number < 1) {
        return FAIL(error, FAULT_INPUT, "--band %s could be %g%% or %g%%: add the percent sign",
                    value, number, 100 * number);
    }
    *band = percent || number >= 1 ? number / 100 : number;
    return true;
}

static bool take(void *data, int key, const char *value, GError **error)
{
    Request *request = data;
    if (key == KEY_BAND) {
        return take_band(&request->band, value, error);
    }
    if (key == KEY_JSON) {
        request->json = true;
    } else {
        g_ptr_array_add(request->base->len == 0 ? request->base : request->runs, (char *)value);
    }
    return true;
}

static void print_tables(const Request *request, const GPtrArray *bases,
                         const GPtrArray *comparisons)
{
    g_autofree char *title =
        g_strdup_printf("Against %s%s, with a band of %g%%", bases->len > 1 ? "the median of " : "",
                        (char *)request->base->pdata[0], 100 * request->band);
    g_autoptr(Table) regressions = survey_regressions(comparisons);
    g_autoptr(Table) verdicts = survey_table(comparisons, title, "");
    if (comparisons->len <= LINEUP_LIMIT) {
        g_autoptr(Table) breakdown = breakdown_table(comparisons);
        lineup_print(stdout, comparisons);
        table_print(stdout, breakdown, true);
    }
    table_print(stdout, regressions, true);
    table_print(stdout, verdicts, true);
    putchar('\n');
}

/* A note that many runs have, such as another driver, is printed once. */
static void print_notes(FILE *output, const GPtrArray *comparisons)
{
    g_autoptr(json_t) runs_of_note = json_object();
    FOR_EACH (const Comparison, comparison, comparisons) {
        g_autoptr(GPtrArray) notes = diagnosis_notes(comparison);
        g_autofree char *path = text_one_line(comparison->member->path);
        for (guint k = 0; k < notes->len; k++) {
            if (!json_object_get(runs_of_note, notes->pdata[k])) {
                json_object_set_new(runs_of_note, notes->pdata[k], json_array());
            }
            json_array_append_new(json_object_get(runs_of_note, notes->pdata[k]),
                                  json_string(path));
        }
    }
    const char *note = NULL;
    json_t *runs = NULL;
    json_object_foreach (runs_of_note, note, runs) {
        g_autofree char *others = g_strdup_printf(" and %zu more", json_array_size(runs) - 1);
        fprintf(output, "Note: %s%s: %s.\n", json_string_value(json_array_get(runs, 0)),
                json_array_size(runs) > 1 ? others : "", note);
    }
    g_autoptr(GPtrArray) repeats = survey_repeated_cards(comparisons);
    for (guint i = 0; i < repeats->len; i++) {
        fprintf(output, "Note: %s\n", (const char *)repeats->pdata[i]);
    }
}

/* Names the first few runs that have this verdict, and returns how many have it. */
static guint print_verdicts(FILE *output, const GPtrArray *comparisons, Verdict verdict)
{
    guint count = 0;
    FOR_EACH (const Comparison, comparison, comparisons) {
        if (comparison_verdict(comparison) != verdict || ++count > RUNS_NAMED) {
            continue;
        }
        g_autofree char *path = text_one_line(comparison->member->path);
        g_autofree char *words = diagnosis_verdict(comparison);
        g_autofree char *remedy = diagnosis_remedy(comparison);
        fprintf(output, "%s %s.\n", path, words);
        if (remedy) {
            fprintf(output, "  To settle it, %s\n", remedy);
        }
    }
    return count;
}

static bool conclude(FILE *output, const GPtrArray *comparisons, GError **error)
{
    print_notes(output, comparisons);
    const guint doubtful = print_verdicts(output, comparisons, VERDICT_NOT_SHOWN);
    const guint failing = print_verdicts(output, comparisons, VERDICT_NOT_MET);
    const guint all = comparisons->len;
    if (failing + doubtful == 0) {
        fprintf(output, "%u of %u pass.\n", all, all);
        return true;
    }
    output_flush(NULL);
    if (failing == 0) {
        return FAIL(error, FAULT_CHECK, "%u of %u not shown to be sound", doubtful, all);
    }
    return doubtful == 0
               ? FAIL(error, FAULT_CHECK, "%u of %u fail", failing, all)
               : FAIL(error, FAULT_CHECK, "%u of %u fail, and %u more not shown to be sound",
                      failing, all, doubtful);
}

/* Of a batch, one finished run is enough. Those that are not are named when they are judged. */
static bool check_baseline(const char *path, const GPtrArray *bases, GError **error)
{
    const Member *unfinished = NULL;
    FOR_EACH (const Member, member, bases) {
        if (member->header && !member->missing && member->metrics->len > 0 &&
            (member->measured > 0 || bases->len > 1)) {
            return true;
        }
        unfinished = unfinished || !member->missing ? unfinished : member;
    }
    if (!unfinished) {
        return FAIL(error, FAULT_CHECK, "%s holds no measurement, so it is no baseline", path);
    }
    return FAIL(error, FAULT_CHECK, "%s is unfinished, so it is no baseline: %s. To finish it: %s",
                unfinished->path, unfinished->missing, unfinished->resume);
}

bool compare_command(int argc, char **argv, GError **error)
{
    const Syntax syntax = {options, "BASE RUN...",
                           "Line runs up with a baseline, and say of each that it passes, fails, "
                           "or is not shown to be "
                           "sound. It exits with 0 only if all pass. A folder stands for the runs "
                           "below it; as BASE, for "
                           "their median.",
                           take};
    g_autoptr(GPtrArray) base_path = g_ptr_array_new();
    g_autoptr(GPtrArray) run_paths = g_ptr_array_new();
    Request request = {base_path, run_paths, COMPARISON_BAND, false};
    if (!arguments_parse(&syntax, argc, argv, &request, error)) {
        return false;
    }
    if (run_paths->len == 0) {
        return FAIL(error, FAULT_INPUT, "compare needs a BASE and at least one RUN");
    }
    g_autoptr(GPtrArray) bases = fleet_read(base_path, error);
    if (!bases) {
        return false;
    }
    const bool own_baseline =
        run_paths->len == 1 && g_str_equal(run_paths->pdata[0], base_path->pdata[0]);
    g_autoptr(GPtrArray) members =
        own_baseline ? g_ptr_array_ref(bases) : fleet_read(run_paths, error);
    if (!members || !check_baseline(base_path->pdata[0], bases, error)) {
        return false;
    }
    g_autoptr(GPtrArray) comparisons = survey_against(bases, members, request.band);
    for (guint i = 0; request.json && i < comparisons->len; i++) {
        g_autoptr(json_t) record = diagnosis_to_json(comparisons->pdata[i]);
        output_record(record);
    }
    if (!request.json) {
        print_tables(&request, bases, comparisons);
    }
    return conclude(request.json ? stderr : stdout, comparisons, error);
}
