#include "cli/output.h"

#include <stdio.h>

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

bool output_report(const GPtrArray *runs, const char *folder, bool json, GError **error)
{
    fflush(stdout);
    if (!report_write(runs, folder, error)) {
        return false;
    }
    g_autofree char *path = g_build_filename(folder, REPORT_FILE, NULL);
    fprintf(json ? stderr : stdout, "%sReport: %s\n", json ? "" : "\n", path);
    return true;
}
