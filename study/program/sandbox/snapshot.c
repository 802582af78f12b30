#include "study/program/sandbox/snapshot.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/files.h"
#include "study/program/sandbox/contents.h"

struct Backup {
    char *folder;
    GPtrArray *files;
    GHashTable *linked; /* the files that have a handle, by device and inode */
    unsigned copies;
};

static void free_file(void *data)
{
    SavedFile *file = data;
    if (file->handle >= 0) {
        close(file->handle);
    }
    g_free(file->copy);
    g_free(file->target);
    g_free(file);
}

Backup *backup_new(const char *folder)
{
    Backup *backup = g_new(Backup, 1);
    *backup = (Backup){.folder = g_strdup(folder),
                       .files = g_ptr_array_new_with_free_func(free_file),
                       .linked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return backup;
}

void backup_free(Backup *backup)
{
    g_hash_table_unref(backup->linked);
    g_ptr_array_unref(backup->files);
    g_free(backup->folder);
    g_free(backup);
}

static char *path_of_handle(const SavedFile *file)
{
    return g_strdup_printf("/proc/self/fd/%d", file->handle);
}

/* Half of the descriptors are left for other work. */
static int open_handle(const char *path)
{
    const int handle = open(path, O_PATH | O_CLOEXEC);
    if (handle > sysconf(_SC_OPEN_MAX) / 2) {
        close(handle);
        return -1;
    }
    return handle;
}

static SavedFile *backup_add(Backup *backup, const char *path, const struct stat *status,
                             bool is_linked)
{
    g_autofree char *key =
        g_strdup_printf("%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    SavedFile *file = g_hash_table_lookup(backup->linked, key);
    if (file) {
        return file;
    }
    file = g_new(SavedFile, 1);
    *file = (SavedFile){.status = *status, .handle = is_linked ? open_handle(path) : -1};
    g_ptr_array_add(backup->files, file);
    if (file->handle >= 0) {
        g_hash_table_insert(backup->linked, g_steal_pointer(&key), file);
    }
    return file;
}

bool snapshot_take(Snapshot *snapshot, Backup *backup, GError **error)
{
    struct stat status;
    snapshot->file = NULL;
    if (lstat(snapshot->path, &status) != 0) {
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG ||
               FAIL_SYSTEM(error, "look at", snapshot->path);
    }
    snapshot->file =
        backup_add(backup, snapshot->path, &status, S_ISREG(status.st_mode) && status.st_nlink > 1);
    return !S_ISLNK(status.st_mode) ||
           (snapshot->file->target = g_file_read_link(snapshot->path, error));
}

bool snapshot_lacks_contents(const Snapshot *snapshot)
{
    return snapshot->file && S_ISREG(snapshot->file->status.st_mode) && !snapshot->file->copy;
}

bool snapshot_is_folder(const Snapshot *snapshot)
{
    return snapshot->file && S_ISDIR(snapshot->file->status.st_mode);
}

bool snapshot_save_contents(Snapshot *snapshot, Backup *backup, GError **error)
{
    if (!snapshot_lacks_contents(snapshot)) {
        return true;
    }
    g_autofree char *copy = g_strdup_printf("%s/%u-%.200s", backup->folder, ++backup->copies,
                                            strrchr(snapshot->path, '/') + 1);
    if (g_mkdir_with_parents(backup->folder, 0700) == 0 && contents_copy(snapshot->path, copy)) {
        snapshot->file->copy = g_steal_pointer(&copy);
        return true;
    }
    FAULT_SET(error, FAULT_NO_DISK, "cannot keep a copy of %s, which the program changes: %s%s",
              snapshot->path, g_strerror(errno), errno == EACCES ? "" : FILES_SCRATCH_REMEDY);
    unlink(copy);
    return false;
}

static bool has_same_time(const struct stat *one, const struct stat *other)
{
    return one->st_mtim.tv_sec == other->st_mtim.tv_sec &&
           one->st_mtim.tv_nsec == other->st_mtim.tv_nsec;
}

static bool has_same_owner(const struct stat *one, const struct stat *other)
{
    return one->st_uid == other->st_uid && one->st_gid == other->st_gid;
}

/* Whether what is at the path can be made right where it is, without harm to another name's file.
 */
static bool can_stay(const Snapshot *snapshot, const struct stat *found)
{
    const SavedFile *file = snapshot->file;
    if (!file || (file->status.st_mode & S_IFMT) != (found->st_mode & S_IFMT)) {
        return false;
    }
    if (file->target) {
        g_autofree char *target = g_file_read_link(snapshot->path, NULL);
        return g_strcmp0(target, file->target) == 0;
    }
    return !file->copy ||
           (file->status.st_dev == found->st_dev && file->status.st_ino == found->st_ino &&
            (file->status.st_nlink > 1 || file->handle >= 0 || found->st_nlink == 1));
}

/* Times alone cannot tell: they are coarse, and a write through mmap may not move them. */
static bool is_unchanged(const SavedFile *file, const char *path, const struct stat *found)
{
    return found->st_mode == file->status.st_mode && has_same_owner(found, &file->status) &&
           (!S_ISREG(found->st_mode) || has_same_time(found, &file->status)) &&
           (!file->copy || contents_are_equal(file->copy, path));
}

bool snapshot_is_current(const Snapshot *snapshot)
{
    struct stat found;
    if (lstat(snapshot->path, &found) != 0) {
        return !snapshot->file;
    }
    return can_stay(snapshot, &found) && is_unchanged(snapshot->file, snapshot->path, &found);
}

bool snapshot_clear_way(const Snapshot *snapshot, bool *is_left, GError **error)
{
    const char *path = snapshot->path;
    struct stat found;
    if (lstat(path, &found) != 0) {
        return true;
    }
    if (can_stay(snapshot, &found)) {
        /* If the run filled the disk, other files need this room first. Restoring tries again. */
        const off_t size = snapshot->file->status.st_size;
        if (snapshot->file->copy && found.st_size > size && truncate(path, size) != 0) {
            errno = 0;
        }
        return true;
    }
    if (S_ISDIR(found.st_mode)) {
        g_autofree char *bytecode = g_build_filename(path, "__pycache__", NULL);
        files_remove_tree(bytecode);
    }
    if (remove(path) == 0) {
        return true;
    }
    *is_left = !snapshot->file && (errno == ENOTEMPTY || errno == EEXIST);
    return *is_left || FAIL_SYSTEM(error, "remove", path);
}

/* Only its owner can set a file's time, and only root its owner, so those may be refused. */
static bool restore_metadata(const SavedFile *file, const char *path)
{
    const struct stat *saved = &file->status;
    const struct timespec times[] = {saved->st_atim, saved->st_mtim};
    struct stat found;
    if (stat(path, &found) != 0) {
        return false;
    }
    const bool is_owned = has_same_owner(&found, saved);
    return (is_owned || chown(path, saved->st_uid, saved->st_gid) == 0 ||
            chown(path, (uid_t)-1, saved->st_gid) == 0 || errno == EPERM || errno == EINVAL) &&
           (found.st_mode == saved->st_mode || chmod(path, saved->st_mode & ALLPERMS) == 0 ||
            errno == EPERM) &&
           (!S_ISREG(saved->st_mode) || utimensat(AT_FDCWD, path, times, 0) == 0 || errno == EPERM);
}

static bool restore_regular(const SavedFile *file, const char *path)
{
    struct stat found;
    return (stat(path, &found) == 0 && is_unchanged(file, path, &found)) ||
           ((!file->copy || contents_copy(file->copy, path)) && restore_metadata(file, path));
}

/* If all its names were removed, the first is made afresh and the others are linked to that. */
static bool remake_linked(SavedFile *file, const char *path)
{
    g_autofree char *survivor = path_of_handle(file);
    if (linkat(AT_FDCWD, survivor, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0) {
        return restore_regular(file, path);
    }
    close(file->handle);
    const bool is_made = restore_regular(file, path) && stat(path, &file->status) == 0;
    file->handle = is_made ? open_handle(path) : -1;
    return is_made;
}

static bool restore(SavedFile *file, const char *path)
{
    struct stat found;
    const bool exists = lstat(path, &found) == 0;
    if (exists && (found.st_mode & S_IFMT) != (file->status.st_mode & S_IFMT)) {
        errno = EEXIST;
        return false;
    }
    switch (file->status.st_mode & S_IFMT) {
    case S_IFREG:
        return exists ? restore_regular(file, path)
                      : !file->copy || (file->handle >= 0 ? remake_linked(file, path)
                                                          : restore_regular(file, path));
    case S_IFDIR:
        return exists || mkdir(path, S_IRWXU) == 0;
    case S_IFLNK:
        return exists || symlink(file->target, path) == 0;
    case S_IFIFO:
        return (exists || mkfifo(path, S_IRWXU) == 0) && restore_metadata(file, path);
    default:
        return true;
    }
}

static bool fail_to_restore(const SavedFile *file, const char *path, GError **error)
{
    return FAIL(error, FAULT_NO_DISK, "cannot put back %s%s%s: %s", path,
                file->copy ? " from " : "", file->copy ? file->copy : "", g_strerror(errno));
}

bool snapshot_restore(const Snapshot *snapshot, GError **error)
{
    return !snapshot->file || restore(snapshot->file, snapshot->path) ||
           fail_to_restore(snapshot->file, snapshot->path, error);
}

bool snapshot_restore_folder_mode(const Snapshot *snapshot, GError **error)
{
    return !snapshot_is_folder(snapshot) || restore_metadata(snapshot->file, snapshot->path) ||
           fail_to_restore(snapshot->file, snapshot->path, error);
}

static bool has_names(const SavedFile *file, struct stat *status)
{
    return file->handle >= 0 && fstat(file->handle, status) == 0 && status->st_nlink > 0;
}

bool backup_save_linked(Backup *backup, const Backup *known, GError **error)
{
    FOR_EACH (const SavedFile, file, known->files) {
        struct stat status;
        g_autofree char *path = path_of_handle(file);
        if (file->copy && has_names(file, &status) && !is_unchanged(file, path, &status) &&
            !snapshot_save_contents(&(Snapshot){path, backup_add(backup, path, &status, true)},
                                    backup, error)) {
            return false;
        }
    }
    return true;
}

bool backup_restore_linked(const Backup *backup, GError **error)
{
    FOR_EACH (const SavedFile, file, backup->files) {
        struct stat status;
        g_autofree char *path = path_of_handle(file);
        if (has_names(file, &status) && !restore_regular(file, path)) {
            return fail_to_restore(file, "a file with several names", error);
        }
    }
    return true;
}
