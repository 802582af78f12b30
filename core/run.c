#include "core/run.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/command.h"
#include "core/progress.h"
#include "core/text.h"
#include "core/version.h"

enum {
    SIZE_LIMIT_MIB = 256
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool take_header(Run *run, json_t *record, GError **error)
{
    const double schema = record_number(record, "schema");
    if (!record_has(record, "kind", "run") || !(schema >= 1)) {
        return FAIL(error, FAULT_INPUT, "not fpmap's results: the first record is not a run's");
    }
    if (schema > FPMAP_SCHEMA) {
        return FAIL(error, FAULT_INPUT, "schema %g needs a newer fpmap; this one reads up to %d",
                    schema, FPMAP_SCHEMA);
    }
    run->header = json_incref(record);
    return true;
}

static bool take_record(Run *run, json_t *record, GError **error)
{
    static const char *const required[] = {"id", "suite", "name", "format", "variant", "status"};
    if (!run->header) {
        return take_header(run, record, error);
    }
    if (record_has(record, "kind", "run")) {
        return FAIL(error, FAULT_INPUT, "a second run starts here; a file holds one run");
    }
    if (record_has(record, "kind", "")) {
        return FAIL(error, FAULT_INPUT, "the record has no \"kind\"");
    }
    if (!record_has(record, "kind", "result")) {
        progress_warn("%s: passing over a record of kind \"%s\", which this release does not know",
                      run->path, record_text(record, "kind"));
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(required); i++) {
        if (record_has(record, required[i], "")) {
            return FAIL(error, FAULT_INPUT, "the result has no \"%s\"", required[i]);
        }
    }
    json_object_set(run->results, record_text(record, "id"), record);
    return true;
}

static bool is_blank(const char *line, const char *end)
{
    while (line < end && g_ascii_isspace(*line)) {
        line++;
    }
    return line == end;
}

static bool parse(Run *run, const char *text, size_t size, GError **error)
{
    const size_t mark = strlen(byte_order_mark);
    size_t start = size >= mark && memcmp(text, byte_order_mark, mark) == 0 ? mark : 0;
    run->whole_bytes = size;
    for (size_t number = 1, end = 0; start < size; start = end + 1, number++) {
        const char *line = text + start;
        const char *newline = memchr(line, '\n', size - start);
        end = newline ? (size_t)(newline - text) : size;
        if (is_blank(line, text + end)) {
            continue;
        }
        json_error_t syntax;
        g_autoptr(json_t) record = json_loadb(line, end - start, 0, &syntax);
        /* A whole record with more after it is damage of another kind, and must not be cut off. */
        const bool cut_short =
            !record && !newline && json_error_code(&syntax) != json_error_end_of_input_expected;
        if (cut_short && (run->header || *line == '{')) {
            progress_warn("%s:%zu: dropping a torn last line", run->path, number);
            run->whole_bytes = start;
            break;
        }
        if (!record) {
            return FAIL(error, FAULT_INPUT,
                        "%s:%zu: not a record, which is one line of JSON in "
                        "UTF-8: %s",
                        run->path, number, syntax.text);
        }
        if (!take_record(run, record, error)) {
            g_prefix_error(error, "%s:%zu: ", run->path, number);
            return false;
        }
    }
    return true;
}

static bool load(Run *run, int file, GError **error)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        return FAIL_SYSTEM(error, "read", run->path);
    }
    if (!S_ISREG(status.st_mode)) {
        return FAIL(error, FAULT_INPUT, "%s is not a plain file", run->path);
    }
    if (status.st_size > (off_t)SIZE_LIMIT_MIB << 20) {
        return FAIL(error, FAULT_INPUT, "%s is past the limit of %d MiB for a run", run->path,
                    SIZE_LIMIT_MIB);
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, error);
    return mapped &&
           parse(run, g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped), error);
}

Run *run_read_file(int file, const char *path, GError **error)
{
    Run *run = g_new0(Run, 1);
    run->path = g_strdup(path);
    run->results = json_object();
    if (!load(run, file, error)) {
        run_free(run);
        return NULL;
    }
    return run;
}

Run *run_read(const char *folder, GError **error)
{
    g_autofree char *path = g_file_test(folder, G_FILE_TEST_IS_REGULAR)
                                ? g_build_filename(folder, NULL)
                                : g_build_filename(folder, RUN_FILE, NULL);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        FAULT_SET(error, FAULT_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    Run *run = run_read_file(file, path, error);
    close(file);
    if (run && !run->header) {
        FAULT_SET(error, FAULT_INPUT, "%s holds no records", path);
        run_free(run);
        return NULL;
    }
    return run;
}

void run_free(Run *run)
{
    json_decref(run->header);
    json_decref(run->results);
    g_free(run->path);
    g_free(run);
}

const json_t *run_device(const Run *run)
{
    return json_object_get(run->header, "device");
}

GPtrArray *run_results(const Run *run)
{
    GPtrArray *results = g_ptr_array_new();
    for (void *entry = json_object_iter(run->results); entry;
         entry = json_object_iter_next(run->results, entry)) {
        g_ptr_array_add(results, json_object_iter_value(entry));
    }
    return results;
}

size_t run_count(const Run *run, const char *status)
{
    g_autoptr(GPtrArray) results = run_results(run);
    size_t count = 0;
    for (size_t i = 0; i < results->len; i++) {
        count += record_has(results->pdata[i], "status", status);
    }
    return count;
}

char *run_describe_failures(const Run *run)
{
    g_autoptr(GPtrArray) results = run_results(run);
    for (size_t i = 0; i < results->len; i++) {
        const json_t *record = results->pdata[i];
        if (record_has(record, "status", "failed")) {
            return g_strdup_printf("%zu of %u measurements failed; the first is %s: %s",
                                   run_count(run, "failed"), results->len,
                                   record_text(record, "id"), record_text(record, "reason"));
        }
    }
    return NULL;
}

static bool has_suite(const GPtrArray *results, const char *suite)
{
    FOR_EACH (const json_t, record, results) {
        if (record_has(record, "suite", suite)) {
            return true;
        }
    }
    return false;
}

/* A header has the number of rows that were planned, but not their ids. */
static void describe_unreached(GString *text, const Run *run, const GPtrArray *results)
{
    const double planned = record_number(run->header, "planned");
    if (!(planned > results->len)) {
        return;
    }
    const json_t *suites = json_object_get(json_object_get(run->header, "options"), "suites");
    g_autoptr(GString) absent = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(suites); i++) {
        const char *suite = json_string_value(json_array_get(suites, i));
        if (suite && !has_suite(results, suite)) {
            text_list_add(absent, suite);
        }
    }
    g_string_append_printf(text, "%s of %s measurements were never made",
                           text_count(planned - results->len).text, text_count(planned).text);
    if (results->len > 0) {
        g_string_append_printf(text, " (it stops after %s%s%s)",
                               record_text(results->pdata[results->len - 1], "id"),
                               absent->len > 0 ? ", and has nothing of " : "", absent->str);
    }
}

static void describe_disturbed(GString *text, const GPtrArray *results)
{
    const json_t *first = NULL;
    double count = 0;
    FOR_EACH (const json_t, record, results) {
        if (record_flag(record, "disturbed")) {
            first = first ? first : record;
            count++;
        }
    }
    if (first) {
        g_string_append_printf(
            text, "%sanother process on the GPU disturbed %s measurement%s (the first is %s)",
            text->len > 0 ? ", and " : "", text_count(count).text, count == 1 ? "" : "s",
            record_text(first, "id"));
    }
}

char *run_describe_missing(const Run *run)
{
    g_autoptr(GPtrArray) results = run_results(run);
    g_autoptr(GString) text = g_string_new(NULL);
    describe_unreached(text, run, results);
    describe_disturbed(text, results);
    return text->len > 0 ? text_one_line(text->str) : NULL;
}

char *run_resume_command(const Run *run)
{
    const char *command = record_text(run->header, "command");
    g_autofree char *folder = g_path_get_dirname(run->path);
    g_autofree char *quoted = command_quote(folder);
    /* The run may have been moved or copied since. */
    g_autoptr(GRegex) stale =
        g_regex_new(" --resume\\b| --out[ =]('[^']*'|\\\\.|[^ '])+", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare =
        g_regex_replace_literal(stale, *command ? command : "fpmap run", -1, 0, "", 0, NULL);
    g_autofree char *text = g_strconcat(bare, " --out ", quoted, " --resume", NULL);
    return text_one_line(text);
}

bool run_check_whole(const Run *run, GError **error)
{
    g_autofree char *missing = run_describe_missing(run);
    g_autofree char *command = missing ? run_resume_command(run) : NULL;
    return !missing || FAIL(error, FAULT_INPUT, "%s is unfinished: %s. This finishes it: %s",
                            run->path, missing, command);
}
