#include "cli/output.h"

#include <stdio.h>
#include <unistd.h>

#include "report/fleet/survey.h"
#include "report/report.h"

/* An error stays on the stream, and main reports it. */
void output_record(const json_t *record)
{
    g_autofree char *line = record_line(record);
    fputs(line, stdout);
    fflush(stdout);
}

void output_records(const Run *run, bool with_failed)
{
    g_autoptr(GPtrArray) results = run_results(run);
    output_record(run->header);
    for (guint i = 0; i < results->len; i++) {
        if (with_failed || !record_has(results->pdata[i], "status", "failed")) {
            output_record(results->pdata[i]);
        }
    }
}

void output_verdict(const char *sentences, bool json)
{
    if (*sentences) {
        fprintf(json ? stderr : stdout, "%s\n", sentences + json);
    }
    fflush(stdout);
}

void output_report_path(const char *folder, bool json)
{
    g_autofree char *path = g_build_filename(folder, REPORT_FILE, NULL);
    fprintf(json ? stderr : stdout, "%sReport: %s\n", json ? "" : "\n", path);
}

bool output_fleet(const GPtrArray *members, const char *folder, bool json, GError **error)
{
    g_autoptr(GPtrArray) comparisons = survey_among(members);
    g_autoptr(GPtrArray) findings = survey_findings(comparisons);
    g_autoptr(Table) table =
        survey_table(comparisons, "Each run against the median of its model", "");
    if (!json && survey_has_peers(comparisons)) {
        table_print(stdout, table, true);
    }
    fputs(json ? "" : "\n", stdout);
    for (guint i = 0; i < findings->len; i++) {
        fprintf(json ? stderr : stdout, "%s\n", (const char *)findings->pdata[i]);
    }
    fflush(stdout);
    if (!report_write_fleet(members, comparisons, folder, error)) {
        return false;
    }
    output_report_path(folder, json);
    return true;
}

bool output_check_file(const char *option, const char *file, const char *input, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    g_autofree char *own = input ? g_canonicalize_filename(input, NULL) : NULL;
    const bool special =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (special || g_str_has_prefix(path, "/dev/std") || g_strcmp0(path, own) == 0) {
        return FAIL(error, FAULT_INPUT, "%s needs a plain file of its own, not '%s'", option, file);
    }
    return access(folder, W_OK) == 0 ||
           FAIL(error, FAULT_INPUT, "cannot write %s: %s", file, g_strerror(errno));
}
