#include "cli/output.h"

#include <stdio.h>
#include <unistd.h>

#include "core/files.h"
#include "core/progress.h"
#include "report/fleet/survey.h"
#include "report/report.h"

bool output_flush(GError **error)
{
    /* The stream remembers that a write has failed, but not why. */
    static int cause;
    if (fflush(stdout) != 0) {
        cause = errno;
    }
    return !ferror(stdout) || FAIL(error, FAULT_RUN, "cannot write the standard output: %s",
                                   cause ? g_strerror(cause) : "a part of it is lost");
}

void output_record(const json_t *record)
{
    g_autofree char *line = record_line(record);
    fputs(line, stdout);
    output_flush(NULL);
}

void output_records(const Run *run, bool with_failed)
{
    g_autoptr(GPtrArray) results = run_results(run);
    output_record(run->header);
    FOR_EACH (const json_t, record, results) {
        if (with_failed || !record_has(record, "status", "failed")) {
            output_record(record);
        }
    }
}

void output_verdict(const char *sentences, bool json)
{
    if (*sentences) {
        fprintf(json ? stderr : stdout, "%s\n", sentences + json);
    }
    output_flush(NULL);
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
    output_flush(NULL);
    if (!report_write_fleet(members, comparisons, folder, error)) {
        return false;
    }
    output_report_path(folder, json);
    return true;
}

void output_advise_folder(GError **error)
{
    if (error && fault_is(*error, FAULT_NO_DISK)) {
        fault_append(error, "; give --out a folder that can be written and has room");
    }
}

bool output_check_file(const char *option, const char *file, OutputKind kind, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if ((exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) ||
        g_str_has_prefix(path, "/dev/std")) {
        return FAIL(error, FAULT_INPUT, "%s needs a plain file of its own, not '%s'", option, file);
    }
    if (!overwrite_reserve(file, kind, error)) {
        g_autofree char *remedy = g_strdup_printf("; give %s another file", option);
        fault_append(error, remedy);
        return false;
    }
    /* Renaming would replace a file that its owner has made read-only. */
    if (access(folder, W_OK | X_OK) == 0 && (!exists || access(file, W_OK) == 0)) {
        return true;
    }
    const int cause = errno;
    return FAIL(error, g_file_test(folder, G_FILE_TEST_IS_DIR) ? FAULT_NO_DISK : FAULT_INPUT,
                "cannot write %s: %s; give %s another file", file, g_strerror(cause), option);
}

bool output_emit(const char *file, const char *text, GError **error)
{
    output_flush(NULL);
    if (!overwrite_check(file, OUTPUT_CODE, error)) {
        return false;
    }
    g_autofree char *sealed = overwrite_seal(text);
    if (!files_replace(file, sealed, strlen(sealed), error)) {
        fault_append(error, "; make room, or give --emit another file");
        return false;
    }
    progress_say("wrote %s", file);
    return true;
}
