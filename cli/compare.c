#include <math.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "core/progress.h"
#include "report/fleet/breakdown.h"
#include "report/fleet/lineup.h"
#include "report/fleet/survey.h"

/* Without its sign, a number below this is a fraction, and one from 1 up a percentage. */
#define PLAIN_FRACTION_LIMIT 0.25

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

static void print_tables(const Request *request, const GPtrArray *bases, const GArray *marks,
                         const GPtrArray *comparisons)
{
    g_autofree char *title =
        g_strdup_printf("Against %s%s, with a band of %g%%", bases->len > 1 ? "the median of " : "",
                        (char *)request->base->pdata[0], 100 * request->band);
    g_autoptr(Table) lapses = survey_lapses(comparisons);
    g_autoptr(Table) verdicts = survey_table(comparisons, title, "");
    if (comparisons->len <= LINEUP_LIMIT) {
        g_autoptr(Table) breakdown = breakdown_table(marks, comparisons);
        lineup_print(stdout, marks, comparisons);
        table_print(stdout, breakdown, true);
    }
    table_print(stdout, lapses, true);
    table_print(stdout, verdicts, true);
}

static bool conclude(const Request *request, const GPtrArray *comparisons, GError **error)
{
    const Comparison *first = NULL;
    guint failing = 0;
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        if (request->json) {
            g_autoptr(json_t) record = comparison_to_json(comparison);
            output_record(record);
        }
        failing += !comparison_passes(comparison);
        first = first || comparison_passes(comparison) ? first : comparison;
    }
    if (!first) {
        fprintf(request->json ? stderr : stdout, "%s%u of %u pass.\n", request->json ? "" : "\n",
                comparisons->len, comparisons->len);
        return true;
    }
    g_autofree char *verdict = comparison_verdict(first);
    return FAIL(error, FAULT_CHECK, "%u of %u fail; the first is %s: %s", failing, comparisons->len,
                first->member->path, verdict);
}

static const Member *first_measured(const GPtrArray *members)
{
    for (guint i = 0; i < members->len; i++) {
        if (((const Member *)members->pdata[i])->measured > 0) {
            return members->pdata[i];
        }
    }
    return NULL;
}

bool compare_command(int argc, char **argv, GError **error)
{
    const Syntax syntax = {
        options, "BASE RUN...",
        "Line runs up with a baseline, and exit with 1 if any is slower than the "
        "band allows, less accurate, or lacks rows that BASE has. A folder "
        "stands for the runs below it; as BASE, for their median.",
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
    g_autoptr(GPtrArray) members = bases ? fleet_read(run_paths, error) : NULL;
    if (!members) {
        return false;
    }
    if (!first_measured(bases)) {
        return FAIL(error, FAULT_CHECK, "%s holds no measurement, so it is no baseline",
                    (char *)base_path->pdata[0]);
    }
    g_autoptr(GArray) marks = survey_median(bases);
    g_autoptr(GPtrArray) comparisons = survey_against(bases, marks, members, request.band);
    if (!request.json) {
        print_tables(&request, bases, marks, comparisons);
    }
    return conclude(&request, comparisons, error);
}
