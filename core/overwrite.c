#include "core/overwrite.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    START_BYTES = 1 << 16, /* which holds the longest first line, that of results.csv */
    INPUT = -1,
};

/* How each kind of file starts, in every release. */
static const char *const starts[] = {
    /* A run may have been killed part of the way through its first line. */
    [OUTPUT_RECORDS] = "\\{(\"kind\":\"run\"|[\"kind:ru]*\\z)",
    [OUTPUT_RANK_NOTE] = "\\{\"rank\":\\d+,\"ranks\":",
    [OUTPUT_PAGE] =
        "<!DOCTYPE html>\\n<html lang=\"en\">\\n<head>\\n(<meta .*\\n)+<title>fpmap: .*\\n<style>",
    [OUTPUT_RESULTS_CSV] = "((?=.*\\bsuite,).*\\bvariant,.*)?driver,compiler\\r\\n",
    [OUTPUT_RUNS_CSV] = "run,device,uuid,host,",
    [OUTPUT_PLOT_SCRIPT] = "# In this folder, `gnuplot ",
    [OUTPUT_PLOT_DATA] = "# Columns: ",
    [OUTPUT_PICTURE] = "%PDF|<\\?xml(?s:.*)Produced by GNUPLOT",
    [OUTPUT_TYPES] = "// Types chosen by fpmap tune\\.",
    [OUTPUT_CODE] = "// (Written|Types chosen) by fpmap\\b",
    /* NumPy allows no key of our own in a header, so npy_header's mark is its three blanks. */
    [OUTPUT_ARRAY] = "\\x93NUMPY(?s:.{4})\\{'descr': '<f.*\\),   \\}",
};

typedef struct {
    int kind; /* an OutputKind, or INPUT */
    char *path;
} Use;

static GArray *uses;
G_LOCK_DEFINE_STATIC(uses);

bool overwrite_is_own(const char *path, OutputKind kind)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file) {
        return false;
    }
    g_autofree char *start = g_malloc(START_BYTES);
    const size_t size = fread(start, 1, START_BYTES, file);
    fclose(file);
    g_autoptr(GRegex) regex =
        g_regex_new(starts[kind], G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_NEWLINE_LF, 0, NULL);
    return g_regex_match_full(regex, start, (gssize)size, 0, 0, NULL, NULL);
}

static char *seal(const char *text, size_t length)
{
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)length);
    return g_strdup_printf("%.*s" OVERWRITE_SEAL "%.16s\n", (int)length, text, digest);
}

char *overwrite_seal(const char *text)
{
    return seal(text, strlen(text));
}

/* Code from a release that wrote no checksum cannot be told from its edited copy. */
static bool was_edited(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return true;
    }
    const char *line = strstr(text, OVERWRITE_SEAL);
    g_autofree char *whole = line ? seal(text, (size_t)(line - text)) : NULL;
    return line && !g_str_equal(text, whole);
}

/* Files that do not exist yet are the same if they have the same name in the same folder. */
static bool are_one_file(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    if (stat(first, &a) == 0 && stat(second, &b) == 0) {
        return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    }
    g_autofree char *first_name = g_path_get_basename(first);
    g_autofree char *second_name = g_path_get_basename(second);
    g_autofree char *first_folder = g_path_get_dirname(first);
    g_autofree char *second_folder = g_path_get_dirname(second);
    return g_str_equal(first_name, second_name) && !g_str_equal(first, first_folder) &&
           are_one_file(first_folder, second_folder);
}

static bool check_no_other_use(const char *path, int kind, GError **error)
{
    bool alone = true;
    G_LOCK(uses);
    for (guint i = 0; alone && uses && i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        if (use->kind != kind && are_one_file(use->path, path)) {
            alone =
                FAIL(error, FAULT_INPUT, "will not write %s: %s", kind == INPUT ? use->path : path,
                     kind == INPUT || use->kind == INPUT
                         ? "it is an input of this command"
                         : "two outputs of this command would have that name");
        }
    }
    G_UNLOCK(uses);
    return alone;
}

static void note_use(const char *path, int kind)
{
    const Use use = {kind, g_strdup(path)};
    G_LOCK(uses);
    uses = uses ? uses : g_array_new(FALSE, FALSE, sizeof(Use));
    g_array_append_val(uses, use);
    G_UNLOCK(uses);
}

bool overwrite_note_input(const char *path, GError **error)
{
    note_use(path, INPUT);
    return check_no_other_use(path, INPUT, error);
}

/* Why a file that exists may not be replaced, or NULL. */
static const char *reason_to_keep(const char *path, OutputKind kind)
{
    if (overwrite_is_own(path, kind)) {
        return kind == OUTPUT_CODE && was_edited(path) ? "it has been edited since fpmap wrote it"
                                                       : NULL;
    }
    return overwrite_is_own(path, OUTPUT_RECORDS)
               ? "it holds a run's records"
               : "it is not an earlier output of this kind from fpmap";
}

bool overwrite_check(const char *path, OutputKind kind, GError **error)
{
    struct stat status;
    const bool nothing_to_lose =
        stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0);
    const char *reason = nothing_to_lose ? NULL : reason_to_keep(path, kind);
    return check_no_other_use(path, (int)kind, error) &&
           (!reason || FAIL(error, FAULT_INPUT, "will not replace %s: %s", path, reason));
}

bool overwrite_reserve(const char *path, OutputKind kind, GError **error)
{
    note_use(path, (int)kind);
    return overwrite_check(path, kind, error);
}
