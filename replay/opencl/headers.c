/*
 * This is no preprocessor: it pastes in every header that it can find, whatever #if surrounds it,
 * and leaves the conditions and the include guards to the compiler.
 */
#include "replay/opencl/headers.h"

#include <stdbool.h>
#include <string.h>

#include "replay/opencl/spirv.h"

/* Past this, guarded headers that include each other many times over are no longer pasted. */
enum {
    MOST_BYTES = 64 << 20
};

typedef struct {
    GString *text;
    GPtrArray *folders;
    GPtrArray *open; /* the paths of the headers that are being pasted, outermost first */
} Paster;

/* What follows a directive of that name, or NULL if the line is none. */
static const char *after_directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line != '#') {
        return NULL;
    }
    line += 1 + strspn(line + 1, " \t");
    return g_str_has_prefix(line, name) ? line + strlen(name) + strspn(line + strlen(name), " \t")
                                        : NULL;
}

/* Whether a block comment is open at the end of a line, given whether one was at its start. */
static bool ends_in_comment(const char *line, bool in_comment)
{
    for (bool in_string = false; *line; line++) {
        if (in_string) {
            in_string = *line != '"';
            line += *line == '\\' && line[1];
        } else if (g_str_has_prefix(line, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            line++;
        } else if (!in_comment && g_str_has_prefix(line, "//")) {
            break;
        } else {
            in_string = !in_comment && *line == '"';
        }
    }
    return in_comment;
}

static char *find_in(const char *folder, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

/* `operand` starts with "name" or <name>. */
static char *find_header(const Paster *paster, const char *operand)
{
    g_autofree char *name = g_strndup(operand + 1, strcspn(operand + 1, "\">"));
    char *path = NULL;
    if (*operand == '"' && paster->open->len > 0) {
        g_autofree char *beside = g_path_get_dirname(paster->open->pdata[paster->open->len - 1]);
        path = find_in(beside, name);
    }
    for (guint i = 0; !path && i < paster->folders->len; i++) {
        path = find_in(paster->folders->pdata[i], name);
    }
    return path;
}

static void put_position(const Paster *paster, guint line, const char *file)
{
    g_autofree char *escaped = g_strescape(file, NULL);
    g_string_append_printf(paster->text, "#line %u \"%s\"\n", line, escaped);
}

static void paste(const Paster *paster, const char *source, const char *file);

/* #pragma once means nothing in pasted text, so such a header gets a guard. */
static void paste_header(const Paster *paster, const char *header, char *path)
{
    const bool once = g_regex_match_simple("^\\s*#\\s*pragma\\s+once", header,
                                           G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    if (once) {
        g_string_append_printf(paster->text, "#ifndef FPMAP_%.16s\n#define FPMAP_%.16s\n", digest,
                               digest);
    }
    put_position(paster, 1, path);
    g_ptr_array_add(paster->open, path);
    paste(paster, header, path);
    g_ptr_array_set_size(paster->open, (gint)paster->open->len - 1);
    g_string_append(paster->text, once ? "#endif\n" : "");
}

/* False if the line stays. A header that includes itself has a guard, so that adds nothing. */
static bool replace_include(const Paster *paster, const char *line)
{
    const char *operand = after_directive(line, "include");
    g_autofree char *path =
        operand && *operand && strchr("\"<", *operand) ? find_header(paster, operand) : NULL;
    g_autofree char *header = NULL;
    if (!path || paster->text->len > MOST_BYTES ||
        !g_file_get_contents(path, &header, NULL, NULL)) {
        return false;
    }
    if (!g_ptr_array_find_with_equal_func(paster->open, path, g_str_equal, NULL)) {
        paste_header(paster, header + (g_str_has_prefix(header, "\uFEFF") ? 3 : 0), path);
    }
    return true;
}

/* A #line under a false #if is skipped, so the position is given again after each branch. */
static void paste(const Paster *paster, const char *source, const char *file)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    bool in_comment = false;
    bool shifted = false;
    for (guint i = 0; lines[i]; i++) {
        const char *line = in_comment ? "" : lines[i];
        in_comment = ends_in_comment(lines[i], in_comment);
        const bool replaced = replace_include(paster, line);
        const char *pragma = after_directive(line, "pragma");
        const bool dropped = replaced || (pragma && g_str_has_prefix(pragma, "once"));
        const bool branches = after_directive(line, "el") || after_directive(line, "endif");
        shifted |= replaced;
        if (replaced) {
            put_position(paster, i + 1, file);
        }
        g_string_append_printf(paster->text, "%s\n", !dropped ? lines[i] : in_comment ? "/*" : "");
        if (shifted && branches && !in_comment && !strchr(line, '\\')) {
            put_position(paster, i + 2, file);
        }
    }
}

static GPtrArray *list_folders(const char *options)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    opencl_add_options(words, options ? options : "", NULL);
    FOR_EACH (const char, word, words) {
        if (g_str_has_prefix(word, "-I")) {
            g_ptr_array_add(folders, g_strdup(word + strlen("-I")));
        }
    }
    g_ptr_array_add(folders, g_get_current_dir());
    return folders;
}

static char *text_of(GBytes *source)
{
    const char *bytes = g_bytes_get_data(source, NULL);
    return g_strndup(bytes ? bytes : "", g_bytes_get_size(source));
}

GBytes *headers_inline(GBytes *source, const char *options)
{
    g_autofree char *first = headers_first(source);
    if (!first) {
        return g_bytes_ref(source);
    }
    g_autofree char *text = text_of(source);
    g_autoptr(GPtrArray) folders = list_folders(options);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    const Paster paster = {g_string_new(NULL), folders, open};
    paste(&paster, text, OPENCL_SOURCE_NAME);
    return g_string_free_to_bytes(paster.text);
}

char *headers_first(GBytes *source)
{
    g_autofree char *text = text_of(source);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool in_comment = false;
    for (char **line = lines; *line; line++) {
        const char *operand = in_comment ? NULL : after_directive(*line, "include");
        if (operand) {
            return g_strndup(operand, strcspn(operand, " \t\r"));
        }
        in_comment = ends_in_comment(*line, in_comment);
    }
    return NULL;
}
