/*
 * A directive reads `.loc FILE LINE COLUMN, function_name LABEL, inlined_at FILE LINE COLUMN`. It
 * names only the nearest caller, whose own caller is in the last directive for that position.
 */
#include "rewrite/ptx/source.h"

#include <string.h>

#include "rewrite/ptx/module.h"

/* Where toolkits, their Python packages and Debian's have their headers. */
#define TOOLKIT_HEADER                                                                             \
    "(/targets/[^/]+|/bin/\\.\\.|/(local|opt)/cuda[^/]*|-packages/nvidia/[^/]+|^/usr)/+include/"

struct Sources {
    GHashTable *files;   /* paths by number */
    GHashTable *headers; /* those paths that are the toolkit's */
    GHashTable *names;   /* by label */
    GHashTable *latest;  /* a SourceLine by its position */
    GPtrArray *lines;
    GStringChunk *texts;
};

Sources *sources_new(void)
{
    const Sources sources = {g_hash_table_new(NULL, NULL),
                             g_hash_table_new(NULL, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_ptr_array_new_with_free_func(g_free),
                             g_string_chunk_new(BUFSIZ)};
    return g_memdup2(&sources, sizeof sources);
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->files);
    g_hash_table_unref(sources->headers);
    g_hash_table_unref(sources->names);
    g_hash_table_unref(sources->latest);
    g_ptr_array_unref(sources->lines);
    g_string_chunk_free(sources->texts);
    g_free(sources);
}

void sources_add_file(Sources *sources, guint number, const char *path)
{
    char *kept = g_string_chunk_insert(sources->texts, path);
    g_hash_table_replace(sources->files, GUINT_TO_POINTER(number), kept);
    if (g_regex_match_simple(TOOLKIT_HEADER, path, G_REGEX_RAW, 0)) {
        g_hash_table_add(sources->headers, kept);
    }
}

/* Each name is a label, and then bytes in decimal up to a zero. */
void sources_add_names(Sources *sources, const char *section)
{
    g_autofree char *label = NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    for (char *word; (word = ptx_next_word(&section)); g_free(word)) {
        if (*section == ':') {
            g_free(label);
            label = g_strdup(word);
            g_string_truncate(name, 0);
        } else if (label && strcmp(word, "0") == 0) {
            g_hash_table_replace(sources->names, g_steal_pointer(&label),
                                 g_string_chunk_insert(sources->texts, name->str));
        } else if (g_ascii_isdigit(*word)) {
            g_string_append_c(name, (char)g_ascii_strtoull(word, NULL, 0));
        }
    }
}

/* Of three numbers. `position` gets them in one spelling. */
static SourceLine read_position(const Sources *sources, const char *text, char **position)
{
    guint numbers[3];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        char *rest = NULL;
        numbers[i] = (guint)g_ascii_strtoull(text, &rest, 10);
        text = rest;
    }
    *position = g_strdup_printf("%u %u %u", numbers[0], numbers[1], numbers[2]);
    return (SourceLine){g_hash_table_lookup(sources->files, GUINT_TO_POINTER(numbers[0])),
                        .line = numbers[1]};
}

static const SourceLine *keep(Sources *sources, const char *position, SourceLine line)
{
    SourceLine *kept = g_memdup2(&line, sizeof line);
    g_ptr_array_add(sources->lines, kept);
    g_hash_table_replace(sources->latest, g_strdup(position), kept);
    return kept;
}

static const SourceLine *find_caller(Sources *sources, const char *numbers)
{
    g_autofree char *position = NULL;
    const SourceLine line = read_position(sources, numbers, &position);
    const SourceLine *known = g_hash_table_lookup(sources->latest, position);
    return known ? known : keep(sources, position, line);
}

static const char *after(const char *text, const char *word)
{
    const char *found = strstr(text, word);
    return found ? found + strlen(word) : NULL;
}

static bool is_known(const SourceLine *line)
{
    return line && line->file && line->line > 0;
}

const SourceLine *sources_locate(Sources *sources, const char *directive)
{
    g_autofree char *position = NULL;
    SourceLine line = read_position(sources, directive + strlen(".loc"), &position);
    const char *name = after(directive, "function_name");
    const char *caller = after(directive, "inlined_at");
    g_autofree char *label = name ? ptx_next_word(&name) : NULL;
    line.inlined = label ? g_hash_table_lookup(sources->names, label) : NULL;
    line.caller = caller ? find_caller(sources, caller) : NULL;
    const SourceLine *innermost = keep(sources, position, line);
    for (const SourceLine *next = innermost; next; next = next->caller) {
        if (is_known(next) && !g_hash_table_contains(sources->headers, next->file)) {
            return next;
        }
    }
    return is_known(innermost) ? innermost : NULL;
}

void sources_describe_callers(const SourceLine *line, json_t *record)
{
    g_autoptr(json_t) callers = json_array();
    record_set_text(record, "inlined", line->inlined);
    for (line = line->caller; line; line = line->caller) {
        if (is_known(line)) {
            json_t *caller = json_object();
            record_set_text(caller, "file", line->file);
            record_set_integer(caller, "line", line->line);
            record_set_text(caller, "inlined", line->inlined);
            json_array_append_new(callers, caller);
        }
    }
    if (json_array_size(callers) > 0) {
        json_object_set(record, "callers", callers);
    }
}
