#include "input/code.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/overwrite.h"
#include "input/bounds.h"
#include "input/source.h"

typedef struct {
    GString *text;
    GHashTable *taken; /* real paths */
    GRegex *directive;
    const char *generated;
} Reading;

static bool add_file(Reading *reading, const char *path, guint first, GError **error);

static void mark_line(Reading *reading, const char *path, guint line)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_string_append_printf(reading->text, "#line %u \"%s\"\n", line, escaped);
}

static bool has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

/* In a header from `tune --emit`, the line after the checksum if the user has added any; or 0. */
static guint first_added_line(const char *path)
{
    g_autofree char *text = NULL;
    if (!overwrite_is_own(path, OUTPUT_TYPES) || !g_file_get_contents(path, &text, NULL, NULL)) {
        return 0;
    }
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (guint i = 0; lines[i] && lines[i + 1]; i++) {
        if (g_str_has_prefix(lines[i], OVERWRITE_SEAL)) {
            return i + 2;
        }
    }
    return 0;
}

/* One that is missing is an error only if the preprocessor gets to it. */
static bool add_header(Reading *reading, const char *from, guint line, const char *name,
                       GError **error)
{
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autofree char *base = g_path_get_basename(name);
    const bool generated = overwrite_is_own(path, OUTPUT_TYPES) ||
                           (g_strcmp0(base, reading->generated) == 0 && !has_content(path));
    const guint first = generated ? first_added_line(path) : 1;
    if (first > 0 && g_file_test(path, G_FILE_TEST_EXISTS)) {
        const bool added = add_file(reading, path, first, error);
        mark_line(reading, from, line + 1);
        return added;
    }
    const bool system = g_regex_match_simple("^(cuda|hip/|device_|math|std|float)", name, 0, 0);
    if (!system && !generated) {
        g_string_append_printf(reading->text, "#error cannot find \"%s\"", name);
    }
    g_string_append_c(reading->text, '\n');
    return true;
}

static bool add_lines(Reading *reading, const char *path, char **lines, guint first, GError **error)
{
    mark_line(reading, path, first);
    for (guint i = MIN(first - 1, g_strv_length(lines)); lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        const bool directive = g_regex_match(reading->directive, lines[i], 0, &match);
        g_autofree char *name = directive ? g_match_info_fetch(match, 1) : NULL;
        if (!name || !*name) {
            g_string_append_printf(reading->text, "%s\n", directive ? "" : lines[i]);
        } else if (!add_header(reading, path, i + 1, name, error)) {
            return false;
        }
    }
    return true;
}

static bool add_file(Reading *reading, const char *path, guint first, GError **error)
{
    g_auto(Source) source = {0};
    if (!source_open(&source, path, error)) {
        return false;
    }
    char *real = realpath(path, NULL);
    if (!real) {
        return FAIL_SYSTEM(error, "read", path);
    }
    if (!g_hash_table_add(reading->taken, real)) {
        return true;
    }
    if (reading->text->len + span_length(source.content) > LIMIT_CODE_KIB << 10 ||
        g_hash_table_size(reading->taken) > LIMIT_CODE_FILES) {
        return FAIL_AT(&source, 0, error, "past the limit of %d KiB of code, in %d files",
                       LIMIT_CODE_KIB, LIMIT_CODE_FILES);
    }
    if (!source_require_text(&source, error)) {
        return false;
    }
    g_autofree char *valid =
        g_utf8_make_valid(source.content.start, (gssize)span_length(source.content));
    g_autoptr(GString) plain = g_string_new(valid);
    g_string_replace(plain, "\r\n", "\n", 0);
    g_string_replace(plain, "\u00a0", " ", 0); /* pasted from a page */
    g_auto(GStrv) lines = g_strsplit_set(g_strchomp(plain->str), "\r\n", -1);
    return add_lines(reading, path, lines, first, error);
}

char *code_read(const char *path, const char *generated, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GRegex) directive =
        g_regex_new("^\\s*#\\s*(?:include\\s*(?:\"([^\"]+)\"|<)|pragma\\s+once)", 0, 0, error);
    Reading reading = {text, taken, directive, generated};
    return directive && add_file(&reading, path, 1, error) ? g_strdup(text->str) : NULL;
}
