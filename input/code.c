#include "input/code.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input/bounds.h"
#include "input/source_file.h"

typedef struct {
    GString *text;
    GHashTable *taken; /* real paths */
    GRegex *directive;
} Reading;

static bool add_file(Reading *reading, const char *path, GError **error);

static void mark_line(Reading *reading, const char *path, guint line)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_string_append_printf(reading->text, "#line %u \"%s\"\n", line, escaped);
}

/* One that is missing is an error only if the preprocessor gets to it. */
static bool add_header(Reading *reading, const char *from, guint line, const char *name,
                       GError **error)
{
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        const bool added = add_file(reading, path, error);
        mark_line(reading, from, line + 1);
        return added;
    }
    const bool system = g_regex_match_simple("^(cuda|hip/|device_|math|std|float)", name, 0, 0);
    if (!system) {
        g_string_append_printf(reading->text, "#error cannot find \"%s\"", name);
    }
    g_string_append_c(reading->text, '\n');
    return true;
}

static bool add_lines(Reading *reading, const char *path, char **lines, GError **error)
{
    mark_line(reading, path, 1);
    for (guint i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        const bool directive = g_regex_match(reading->directive, lines[i], 0, &match);
        g_autofree char *name = directive ? g_match_info_fetch(match, 1) : NULL;
        if (!name || !*name) {
            g_string_append_printf(reading->text, "%s\n", directive ? "" : lines[i]);
        } else if (!add_header(reading, path, i + 1, name, error)) {
            return false;
        }
        /* The marks of a header in a branch that is not taken are skipped with it. */
        if (g_regex_match_simple("^\\s*#\\s*(else|elif|endif)\\b(?!.*(\\\\$|/\\*(?!.*\\*/)))",
                                 lines[i], 0, 0)) {
            mark_line(reading, path, i + 2);
        }
    }
    return true;
}

static bool add_file(Reading *reading, const char *path, GError **error)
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
    return add_lines(reading, path, lines, error);
}

char *code_read(const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GRegex) directive =
        g_regex_new("^\\s*#\\s*(?:include\\s*(?:\"([^\"]+)\"|<)|pragma\\s+once)", 0, 0, error);
    Reading reading = {text, taken, directive};
    return directive && add_file(&reading, path, error) ? g_strdup(text->str) : NULL;
}
