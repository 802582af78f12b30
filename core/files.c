#include "core/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    OPEN_FOLDER_LIMIT = 16,
    ROOM_MIB = 16,
};

bool files_replace(const char *path, const void *data, size_t size, GError **error)
{
    const GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents_full(path, data, (gssize)size, flags, 0666, &cause)) {
        return true;
    }
    /* GLib's message names its temporary file, and ends with the reason. */
    const char *reason = strrchr(cause->message, ':');
    return FAIL(error, FAULT_NO_DISK, "cannot write %s%s", path, reason ? reason : "");
}

bool files_write(const char *folder, const char *name, const void *data, size_t size,
                 GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) != 0) {
        return FAIL_DISK(error, "make the folder", parent);
    }
    return files_replace(path, data, size, error);
}

bool files_append(const char *path, const void *data, size_t size, GError **error)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const bool written = file >= 0 && write(file, data, size) == (ssize_t)size;
    return ((file < 0 || close(file) == 0) && written) || FAIL_DISK(error, "write", path);
}

char *files_make_scratch(GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), "fpmap-XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        FAULT_SET(error, FAULT_NO_DISK, "cannot make a folder in %s: %s" FILES_SCRATCH_REMEDY,
                  g_get_tmp_dir(), g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&folder);
}

bool files_check_room(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "room-XXXXXX", NULL);
    const int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    int cause = file < 0 ? errno : posix_fallocate(file, 0, (off_t)ROOM_MIB << 20);
    if (file >= 0) {
        /* A network file system may not know until then. */
        cause = close(file) != 0 ? errno : cause;
        unlink(path);
    }
    return cause == 0 || FAIL(error, FAULT_NO_DISK, "cannot write %d MiB in %s: %s", ROOM_MIB,
                              folder, g_strerror(cause));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void files_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

char *files_find_library(const char *name, GError **error)
{
    static const char *const places[] = {"lib/fpmap", "../lib/fpmap"};
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program) {
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            return g_steal_pointer(&path);
        }
    }
    FAULT_SET(error, FAULT_RUN, "this fpmap was built without its toolkit, so %s is missing", name);
    return NULL;
}

char *files_find_tool(const char *name, const char *remedy, GError **error)
{
    char *path = files_find_library(name, NULL);
    path = path ? path : g_find_program_in_path(name);
    if (!path) {
        FAULT_SET(error, FAULT_RUN, "%s is not installed: put it on the PATH, or run `%s`", name,
                  remedy);
    }
    return path;
}
