#include "device/embedded.h"

#include <stdbool.h>
#include <string.h>

enum {
    DIGEST_DIGITS = 12
};

char *embedded_digest(void)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        g_checksum_update(digest, file->text, (gssize)file->size);
    }
    return g_strndup(g_checksum_get_string(digest), DIGEST_DIGITS);
}

char *embedded_text(const char *path)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            return g_strndup((const char *)file->text, file->size);
        }
    }
    return NULL;
}

static void flatten(GString *result, const char *text, const char *folder, GHashTable *guarded);

/* It is looked for beside the file that names it, and then from the root. */
static void add_include(GString *result, const char *name, const char *folder, GHashTable *guarded)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    g_autofree char *text = embedded_text(path + 1);
    if (!text) {
        g_free(path);
        path = g_canonicalize_filename(name, "/");
        text = embedded_text(path + 1);
    }
    g_assert(text);
    g_autofree char *own_folder = g_path_get_dirname(path);
    if (!strstr(text, "\n#ifndef ") || g_hash_table_add(guarded, g_steal_pointer(&path))) {
        flatten(result, text, own_folder, guarded);
    }
}

static void flatten(GString *result, const char *text, const char *folder, GHashTable *guarded)
{
    static const char directive[] = "#include \"";
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && line[1]; line++) {
        if (g_str_has_prefix(*line, directive)) {
            char *name = *line + strlen(directive);
            name[strcspn(name, "\"")] = '\0';
            add_include(result, name, folder, guarded);
        } else {
            g_string_append_printf(result, "%s\n", *line);
        }
    }
}

void embedded_flatten(GString *result, const char *text)
{
    g_autoptr(GHashTable) guarded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    flatten(result, text, "/", guarded);
}
