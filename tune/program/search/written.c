#include "tune/program/search/written.h"

#include <limits.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "core/files.h"

struct Written {
    int events;
    GHashTable *folders; /* by their watches; each is "" or ends with a slash */
};

static bool watch_folder(const Written *written, const char *top, const char *inside,
                         GError **error)
{
    g_autofree char *path = g_build_filename(top, inside, NULL);
    const int watch = inotify_add_watch(written->events, path, IN_CLOSE_WRITE | IN_MOVED_TO);
    if (watch < 0) {
        return FAIL_SYSTEM(error, "watch", path);
    }
    g_hash_table_insert(written->folders, GINT_TO_POINTER(watch), g_strdup(inside));
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    bool is_watched = folder != NULL;
    for (const char *name = NULL; is_watched && (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        g_autofree char *deeper = g_strconcat(inside, name, "/", NULL);
        is_watched = !g_file_test(entry, G_FILE_TEST_IS_DIR) ||
                     g_file_test(entry, G_FILE_TEST_IS_SYMLINK) ||
                     watch_folder(written, top, deeper, error);
    }
    return is_watched;
}

Written *written_watch(const char *folder, GError **error)
{
    g_autoptr(Written) written = g_new(Written, 1);
    written->folders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    written->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    const bool is_watched = written->events < 0 ? FAIL_SYSTEM(error, "watch", folder)
                                                : watch_folder(written, folder, "", error);
    return is_watched ? g_steal_pointer(&written) : NULL;
}

char **written_list(const Written *written)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    alignas(struct inotify_event) char buffer[sizeof(struct inotify_event) + NAME_MAX + 1];
    for (ssize_t size = 0; (size = read(written->events, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const void *)at;
            const char *folder = g_hash_table_lookup(written->folders, GINT_TO_POINTER(event->wd));
            at += sizeof *event + event->len;
            if (!folder || event->len == 0 || (event->mask & IN_ISDIR)) {
                continue;
            }
            char *file = g_strconcat(folder, event->name, NULL);
            if (g_hash_table_add(seen, file)) {
                g_strv_builder_add(files, file);
            }
        }
    }
    return g_strv_builder_end(files);
}

void written_free(Written *written)
{
    if (written->events >= 0) {
        close(written->events);
    }
    g_hash_table_unref(written->folders);
    g_free(written);
}
