#include "core/journal.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/overwrite.h"

static bool append_text(Journal *journal, const char *text, GError **error)
{
    Run *run = journal->run;
    const size_t length = strlen(text);
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(journal->file, text + done, length - done);
        if (written < 0) {
            const int cause = errno;
            const bool whole = ftruncate(journal->file, (off_t)run->whole_bytes) == 0;
            return FAIL(error, FAULT_NO_DISK, "cannot write %s: %s%s", run->path, g_strerror(cause),
                        whole ? "" : " (its last line is torn)");
        }
        done += (size_t)written;
    }
    run->whole_bytes += length;
    return true;
}

static bool append_record(Journal *journal, const json_t *record, GError **error)
{
    g_autofree char *line = record_line(record);
    return journal->file < 0 || append_text(journal, line, error);
}

static bool check_same_device(const Run *run, const json_t *device, GError **error)
{
    static const char *const identity[] = {"name", "backend", "uuid", "units"};
    for (size_t i = 0; i < G_N_ELEMENTS(identity); i++) {
        const json_t *then = json_object_get(run_device(run), identity[i]);
        const json_t *now = json_object_get(device, identity[i]);
        if ((then || now) && !json_equal(then, now)) {
            return FAIL(error, FAULT_INPUT,
                        "cannot resume %s on another device: it was measured on %s, and this "
                        "device's \"%s\" differs",
                        run->path, record_text(run_device(run), "name"), identity[i]);
        }
    }
    return true;
}

/* An option that an earlier release did not have is absent unless it is used. */
static const char *first_difference(json_t *these, const json_t *those)
{
    for (void *entry = json_object_iter(these); entry;
         entry = json_object_iter_next(these, entry)) {
        const char *name = json_object_iter_key(entry);
        if (!json_equal(json_object_iter_value(entry), json_object_get(those, name))) {
            return name;
        }
    }
    return NULL;
}

static bool check_same_options(const Run *run, json_t *options, GError **error)
{
    json_t *earlier = json_object_get(run->header, "options");
    const char *name = first_difference(options, earlier);
    name = name ? name : first_difference(earlier, options);
    return !name ||
           FAIL(error, FAULT_INPUT,
                "cannot resume %s with other options: \"%s\" differs; it was started as: %s",
                run->path, name, record_text(run->header, "command"));
}

static bool check_same_question(const Run *run, const json_t *header, GError **error)
{
    return record_has(run->header, "question", record_text(header, "question")) ||
           FAIL(error, FAULT_INPUT,
                "cannot resume %s with another question or other data; it was started as: %s",
                run->path, record_text(run->header, "command"));
}

/* Cuts off a torn line, and ends a whole one that an editor left without its newline. */
static bool mend_end(Journal *journal, GError **error)
{
    const off_t size = (off_t)journal->run->whole_bytes;
    char last = '\n';
    if (ftruncate(journal->file, size) != 0 ||
        (size > 0 && pread(journal->file, &last, 1, size - 1) != 1)) {
        return FAIL_SYSTEM(error, "mend", journal->run->path);
    }
    return last == '\n' || append_text(journal, "\n", error);
}

static bool refuse_used(const char *folder, GError **error)
{
    return FAIL(error, FAULT_INPUT,
                "%s already holds a run: choose another --out, or finish it with --resume if "
                "this command has that",
                folder);
}

bool journal_check_unused(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RUN_FILE, NULL);
    return !g_file_test(path, G_FILE_TEST_EXISTS) || refuse_used(folder, error);
}

static bool open_file(Journal *journal, const char *folder, bool resume, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RUN_FILE, NULL);
    if (!resume && !overwrite_check(path, OUTPUT_RECORDS, error)) {
        return false;
    }
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return FAIL_DISK(error, "make the folder", folder);
    }
    journal->file =
        open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | (resume ? 0 : O_EXCL), 0666);
    if (journal->file < 0 && errno == EEXIST) {
        return refuse_used(folder, error);
    }
    if (journal->file < 0) {
        return FAIL_DISK(error, "write", path);
    }
    /* Child processes do not inherit this kind of lock. Some cluster file systems have none. */
    if (lockf(journal->file, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES)) {
        return FAIL(error, FAULT_RUN, "another fpmap is writing to %s", folder);
    }
    journal->run = run_read_file(journal->file, path, error);
    return journal->run != NULL;
}

static bool begin(Journal *journal, json_t *header, GError **error)
{
    Run *run = journal->run;
    if (run->header) {
        return check_same_device(run, json_object_get(header, "device"), error) &&
               check_same_options(run, json_object_get(header, "options"), error) &&
               check_same_question(run, header, error) && mend_end(journal, error);
    }
    /* What looks like a torn first line may be the whole of a file that is not ours. */
    if (!overwrite_check(run->path, OUTPUT_RECORDS, error)) {
        return false;
    }
    run->header = json_incref(header);
    const bool begun = mend_end(journal, error) && append_record(journal, header, error);
    if (!begun) {
        journal_withdraw(journal);
    }
    return begun;
}

Journal *journal_open_unkept(json_t *header)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){g_new(Run, 1), -1};
    *journal->run = (Run){g_strdup("this run"), json_incref(header), json_object(), 0};
    return journal;
}

Journal *journal_open(const char *folder, json_t *header, bool resume, GError **error)
{
    Journal *journal = g_new0(Journal, 1);
    journal->file = -1;
    if (!open_file(journal, folder, resume, error) || !begin(journal, header, error)) {
        journal_free(journal);
        return NULL;
    }
    return journal;
}

bool journal_has_finished(const Journal *journal, const char *id)
{
    const json_t *record = json_object_get(journal->run->results, id);
    return record && !record_has(record, "status", "failed");
}

bool journal_append(Journal *journal, json_t *record, GError **error)
{
    json_object_set(journal->run->results, record_text(record, "id"), record);
    return append_record(journal, record, error);
}

bool journal_flush(Journal *journal, GError **error)
{
    return journal->file < 0 || fdatasync(journal->file) == 0 ||
           FAIL_DISK(error, "write", journal->run->path);
}

void journal_withdraw(Journal *journal)
{
    if (journal->file >= 0 && json_object_size(journal->run->results) == 0) {
        unlink(journal->run->path);
    }
}

void journal_free(Journal *journal)
{
    if (journal->file >= 0) {
        close(journal->file);
    }
    g_clear_pointer(&journal->run, run_free);
    g_free(journal);
}
