#include "study/program/sandbox/outputs.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files.h"
#include "study/program/sandbox/contents.h"

enum {
    SEARCH_LIMIT = 5000 /* files, nearest first */
};

typedef struct {
    char *path;
    struct stat before; /* zeros if it was not there */
} Output;

static void clear_output(void *output)
{
    g_free(((Output *)output)->path);
}

static bool save_with_missing_parents(Watch *watch, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return exemptions_cover(watch->exemptions, path) ||
           ((access(parent, F_OK) == 0 || save_with_missing_parents(watch, parent, error)) &&
            undo_save(watch->log, path, SAVE_CONTENTS, error));
}

GArray *outputs_expect(char **files, const char *directory, Watch *watch, GError **error)
{
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Output));
    g_array_set_clear_func(outputs, clear_output);
    for (char **file = files; *file; file++) {
        Output output = {.path = g_build_filename(**file == '/' ? "/" : directory, *file, NULL)};
        g_autofree char *resolved = path_resolve(output.path);
        if (stat(resolved, &output.before) != 0) {
            output.before = (struct stat){0};
        }
        g_array_append_val(outputs, output);
        if (!save_with_missing_parents(watch, resolved, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&outputs);
}

static gint64 nanoseconds(struct timespec time)
{
    return time.tv_sec * G_GINT64_CONSTANT(1000000000) + time.tv_nsec;
}

static bool was_written(const Output *output, const Watch *watch)
{
    g_autofree char *path = path_resolve(output->path);
    const struct stat *before = &output->before;
    struct stat now;
    return stat(path, &now) == 0 && S_ISREG(now.st_mode) &&
           (now.st_ino != before->st_ino || now.st_size != before->st_size ||
            nanoseconds(now.st_mtim) != nanoseconds(before->st_mtim) ||
            g_hash_table_contains(watch->written, path) || undo_has_changed(watch->log, path));
}

char **outputs_collect(const GArray *outputs, const char *folder, const Watch *watch,
                       GError **error)
{
    g_auto(GStrv) copies = g_new0(char *, outputs->len + 1);
    for (guint i = 0; i < outputs->len; i++) {
        const Output *output = &g_array_index(outputs, Output, i);
        const char *name = strrchr(output->path, '/') + 1;
        copies[i] = was_written(output, watch)
                        ? g_strdup_printf("%s/%u-%.200s", folder, i + 1, name)
                        : g_strdup("");
        if (*copies[i] && !contents_copy(output->path, copies[i])) {
            FAULT_SET(error, FAULT_NO_DISK, "cannot keep a copy of %s: %s" FILES_SCRATCH_REMEDY,
                      output->path, g_strerror(errno));
            return NULL;
        }
    }
    return g_steal_pointer(&copies);
}

static bool is_our_output(const struct stat *status)
{
    struct stat stream;
    for (int file = STDOUT_FILENO; file <= STDERR_FILENO; file++) {
        if (fstat(file, &stream) == 0 && stream.st_dev == status->st_dev &&
            stream.st_ino == status->st_ino) {
            return true;
        }
    }
    return false;
}

char *outputs_find_unseen(const char *directory, struct timespec since, const Watch *watch)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, path_resolve(directory));
    int left = SEARCH_LIMIT;
    FOR_EACH (const char, parent, folders) {
        g_autoptr(GDir) folder = left > 0 ? g_dir_open(parent, 0, NULL) : NULL;
        for (const char *name; folder && left-- > 0 && (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(parent, name, NULL);
            struct stat status;
            if (exemptions_cover(watch->exemptions, path) || lstat(path, &status) != 0) {
                continue;
            }
            if (S_ISDIR(status.st_mode)) {
                g_ptr_array_add(folders, g_steal_pointer(&path));
            } else if (nanoseconds(status.st_mtim) >= nanoseconds(since) &&
                       !undo_knows(watch->log, path) && !is_our_output(&status)) {
                return g_steal_pointer(&path);
            }
        }
    }
    return NULL;
}
