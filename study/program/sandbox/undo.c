#include "study/program/sandbox/undo.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/files.h"
#include "study/program/sandbox/snapshot.h"

enum {
    LARGE_FILE_BYTES = 1 << 20
};

/* Either snapshots, whose order does not matter, or a rename. */
typedef struct {
    GPtrArray *snapshots;
    char *from;
    char *to;
    bool is_exchange;
} Step;

typedef struct {
    Snapshot snapshot;
    guint step_count;  /* when it was added, so its step is the last of that many */
    guint valid_until; /* no step before this one renames it, or anything above or below it */
} Entry;

struct UndoLog {
    char *folder;
    Backup *backup;
    GPtrArray *steps;
    GHashTable *latest; /* each path's last Entry */
    bool has_failed;
};

static void free_entry(void *data)
{
    Entry *entry = data;
    g_free(entry->snapshot.path);
    g_free(entry);
}

static void free_step(void *data)
{
    Step *step = data;
    g_clear_pointer(&step->snapshots, g_ptr_array_unref);
    g_free(step->from);
    g_free(step->to);
    g_free(step);
}

UndoLog *undo_new(const char *folder)
{
    UndoLog *log = g_new(UndoLog, 1);
    *log = (UndoLog){.folder = g_strdup(folder),
                     .backup = backup_new(folder),
                     .steps = g_ptr_array_new_with_free_func(free_step),
                     .latest = g_hash_table_new(g_str_hash, g_str_equal)};
    return log;
}

void undo_free(UndoLog *log)
{
    if (!log->has_failed) {
        files_remove_tree(log->folder);
    }
    g_hash_table_unref(log->latest);
    g_ptr_array_unref(log->steps);
    backup_free(log->backup);
    g_free(log->folder);
    g_free(log);
}

static Step *add_step(UndoLog *log, Step step)
{
    g_ptr_array_add(log->steps, g_memdup2(&step, sizeof step));
    return log->steps->pdata[log->steps->len - 1];
}

static void add_rename(UndoLog *log, const char *from, const char *to, bool is_exchange)
{
    add_step(log, (Step){.from = g_strdup(from), .to = g_strdup(to), .is_exchange = is_exchange});
}

static Entry *add_entry(UndoLog *log, const Snapshot *snapshot)
{
    Step *step = log->steps->len ? log->steps->pdata[log->steps->len - 1] : NULL;
    if (!step || !step->snapshots) {
        step = add_step(log, (Step){.snapshots = g_ptr_array_new_with_free_func(free_entry)});
    }
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){{g_strdup(snapshot->path), snapshot->file}, log->steps->len, log->steps->len};
    g_ptr_array_add(step->snapshots, entry);
    g_hash_table_replace(log->latest, entry->snapshot.path, entry);
    return entry;
}

static bool are_related(const char *one, const char *other)
{
    return path_is_within(one, other) || path_is_within(other, one);
}

/* The entry that will undo a change to the path now. After a rename a path needs a new one. */
static Entry *find_entry(const UndoLog *log, const char *path)
{
    Entry *entry = g_hash_table_lookup(log->latest, path);
    for (; entry && entry->valid_until < log->steps->len; entry->valid_until++) {
        const Step *step = log->steps->pdata[entry->valid_until];
        if (step->from && (are_related(path, step->from) || are_related(path, step->to))) {
            return NULL;
        }
    }
    return entry;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/*
 * A folder that an earlier step has saved can change with no new entry. But the last step is undone
 * first, and needs the folders above its paths as they are now. `source` is where the folder is.
 */
static bool renew_folder(UndoLog *log, char *folder, char *source, GError **error)
{
    const Entry *entry = g_hash_table_lookup(log->latest, folder);
    if (!entry || entry->step_count == log->steps->len || !is_folder(source)) {
        return true;
    }
    Snapshot snapshot = {.path = source};
    return snapshot_take(&snapshot, log->backup, error) &&
           add_entry(log, &(Snapshot){folder, snapshot.file});
}

static bool renew_folders_above(UndoLog *log, const char *path, GError **error)
{
    g_autofree char *folder = g_strdup(path);
    for (char *end; log->steps->len > 1 && (end = strrchr(folder, '/'));) {
        *end = '\0';
        if (!renew_folder(log, folder, folder, error)) {
            return false;
        }
    }
    return true;
}

bool undo_save(UndoLog *log, const char *path, SaveKind kind, GError **error)
{
    Entry *entry = find_entry(log, path);
    if (!entry) {
        Snapshot snapshot = {.path = (char *)path};
        if (kind != SAVE_AS_ABSENT && !snapshot_take(&snapshot, log->backup, error)) {
            return false;
        }
        entry = add_entry(log, &snapshot);
        if (!renew_folders_above(log, path, error)) {
            return false;
        }
    }
    return kind != SAVE_CONTENTS || snapshot_save_contents(&entry->snapshot, log->backup, error);
}

bool undo_knows(const UndoLog *log, const char *path)
{
    return g_hash_table_contains(log->latest, path);
}

bool undo_has_changed(const UndoLog *log, const char *path)
{
    const Entry *entry = g_hash_table_lookup(log->latest, path);
    return entry && !snapshot_is_current(&entry->snapshot);
}

/* Lists a tree, and is false at the first path in it whose loss the log could not undo yet. */
static bool list_if_saved(const UndoLog *log, const Exemptions *exemptions, const char *path,
                          GPtrArray *paths)
{
    const Entry *entry = find_entry(log, path);
    bool is_saved =
        exemptions_cover(exemptions, path) || (entry && !snapshot_lacks_contents(&entry->snapshot));
    g_ptr_array_add(paths, g_strdup(path));
    if (is_saved && is_folder(path)) {
        g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
        is_saved = folder;
        for (const char *name; is_saved && (name = g_dir_read_name(folder));) {
            g_autofree char *child = g_build_filename(path, name, NULL);
            is_saved = list_if_saved(log, exemptions, child, paths);
        }
    }
    return is_saved;
}

static bool save_unless_exempt(UndoLog *log, const Exemptions *exemptions, const char *path,
                               GError **error)
{
    return exemptions_cover(exemptions, path) || undo_save(log, path, SAVE_CONTENTS, error);
}

static bool save_destinations(UndoLog *log, const Rename *request, const Exemptions *exemptions,
                              const GPtrArray *sources, GError **error)
{
    FOR_EACH (char, source, sources) {
        g_autofree char *path = g_strconcat(request->to, source + strlen(request->from), NULL);
        if (!save_unless_exempt(log, exemptions, path, error) ||
            !renew_folder(log, path, source, error) || !renew_folders_above(log, path, error)) {
            return false;
        }
    }
    return true;
}

/* Made here, so that the log is right even if the call fails or the program is killed during it. */
static void rename_and_log(UndoLog *log, Rename *request)
{
    request->was_tried = true;
    if (renameat2(AT_FDCWD, request->from, AT_FDCWD, request->to, request->flags) != 0) {
        request->failure = errno;
    } else {
        add_rename(log, request->from, request->to, request->flags & RENAME_EXCHANGE);
    }
}

static bool has_entries(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return folder && g_dir_read_name(folder);
}

/* Whether the call is bound to fail, or both names are one file's. */
static bool changes_nothing(const Rename *request, const struct stat *source)
{
    struct stat target;
    if (lstat(request->to, &target) != 0) {
        g_autofree char *parent = g_path_get_dirname(request->to);
        return !is_folder(parent) || access(parent, W_OK | X_OK) != 0 ||
               path_is_within(request->to, request->from);
    }
    return (request->flags & RENAME_NOREPLACE) ||
           S_ISDIR(source->st_mode) != S_ISDIR(target.st_mode) ||
           (S_ISDIR(target.st_mode) && has_entries(request->to)) ||
           (source->st_dev == target.st_dev && source->st_ino == target.st_ino);
}

/*
 * What the run itself has written is not logged as a rename. If it were, a program that rotates its
 * checkpoints would have every one of them copied.
 */
bool undo_prepare_rename(UndoLog *log, Rename *request, const Exemptions *exemptions,
                         GError **error)
{
    struct stat source;
    if (exemptions_cover(exemptions, request->from) && exemptions_cover(exemptions, request->to)) {
        return true;
    }
    if (request->flags & RENAME_EXCHANGE) {
        rename_and_log(log, request);
        return true;
    }
    if (lstat(request->from, &source) != 0 || changes_nothing(request, &source)) {
        return true;
    }
    if (!S_ISDIR(source.st_mode) && source.st_size < LARGE_FILE_BYTES &&
        !save_unless_exempt(log, exemptions, request->from, error)) {
        return false;
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    if (list_if_saved(log, exemptions, request->from, sources)) {
        return save_destinations(log, request, exemptions, sources, error);
    }
    if (!save_unless_exempt(log, exemptions, request->to, error)) {
        return false;
    }
    rename_and_log(log, request);
    return true;
}

static bool undo_rename(const Step *step, UndoLog *redo, GError **error)
{
    struct stat status;
    const bool is_in_the_way = !step->is_exchange && lstat(step->from, &status) == 0;
    if (is_in_the_way || renameat2(AT_FDCWD, step->to, AT_FDCWD, step->from,
                                   step->is_exchange ? RENAME_EXCHANGE : 0) != 0) {
        return FAIL(error, FAULT_RUN, "cannot rename %s back to %s: %s", step->to, step->from,
                    g_strerror(is_in_the_way ? EEXIST : errno));
    }
    if (redo) {
        add_rename(redo, step->to, step->from, step->is_exchange);
    }
    return true;
}

/* False if a folder above it has become a link, so that the path now leads to someone else's file.
 */
static bool is_direct(const Snapshot *snapshot)
{
    g_autofree char *resolved = path_resolve_parent(snapshot->path);
    return strcmp(resolved, snapshot->path) == 0;
}

/* A file that the run left as it was is not saved, so that a later edit by the user stays. */
static bool save_for_redo(const Snapshot *snapshot, UndoLog *redo, GError **error)
{
    if (!is_direct(snapshot)) {
        return undo_save(redo, snapshot->path, SAVE_AS_ABSENT, error);
    }
    const SaveKind kind = snapshot_lacks_contents(snapshot) ? SAVE_METADATA : SAVE_CONTENTS;
    return (!snapshot_is_folder(snapshot) && snapshot_is_current(snapshot)) ||
           undo_save(redo, snapshot->path, kind, error);
}

/* A failure shows when something in the folder cannot be changed. */
static void unlock_folder(const Snapshot *snapshot)
{
    struct stat status;
    if (lstat(snapshot->path, &status) == 0 && S_ISDIR(status.st_mode) &&
        (status.st_mode & S_IRWXU) != S_IRWXU && is_direct(snapshot)) {
        chmod(snapshot->path, status.st_mode | S_IRWXU);
    }
}

static int compare_paths(const void *one, const void *other)
{
    return strcmp((*(Entry *const *)one)->snapshot.path, (*(Entry *const *)other)->snapshot.path);
}

/* Only the first error is kept, and the work goes on. */
static GError **unless_set(GError **error)
{
    return *error ? NULL : error;
}

static void restore_all(const GPtrArray *entries, GPtrArray *left, GError **error)
{
    for (guint i = entries->len; i-- > 0;) {
        const Snapshot *snapshot = &((Entry *)entries->pdata[i])->snapshot;
        bool is_left = false;
        if (is_direct(snapshot) && snapshot_clear_way(snapshot, &is_left, unless_set(error)) &&
            is_left && left) {
            g_ptr_array_add(left, g_strdup(snapshot->path));
        }
    }
    FOR_EACH (const Entry, entry, entries) {
        if (entry->snapshot.file && is_direct(&entry->snapshot)) {
            snapshot_restore(&entry->snapshot, unless_set(error));
        } else if (entry->snapshot.file) {
            FAULT_SET(unless_set(error), FAULT_RUN, "cannot put back %s: its folder is now a link",
                      entry->snapshot.path);
        }
    }
    for (guint i = entries->len; i-- > 0;) {
        snapshot_restore_folder_mode(&((Entry *)entries->pdata[i])->snapshot, unless_set(error));
    }
}

/* False if the earlier steps must not be undone. */
static bool undo_snapshots(const Step *step, UndoLog *redo, GPtrArray *left, GError **error)
{
    g_ptr_array_sort(step->snapshots, compare_paths);
    FOR_EACH (const Entry, entry, step->snapshots) {
        if (redo && !save_for_redo(&entry->snapshot, redo, unless_set(error))) {
            return false;
        }
        unlock_folder(&entry->snapshot);
    }
    restore_all(step->snapshots, left, error);
    return true;
}

bool undo_apply(UndoLog *log, UndoLog *redo, GPtrArray *left, GError **error)
{
    GError *first = NULL;
    bool goes_on = !redo || backup_save_linked(redo->backup, log->backup, &first);
    for (guint i = log->steps->len; goes_on && i-- > 0;) {
        const Step *step = log->steps->pdata[i];
        if (redo) {
            g_hash_table_remove_all(redo->latest);
        }
        goes_on = step->snapshots ? undo_snapshots(step, redo, left, &first)
                                  : undo_rename(step, redo, unless_set(&first));
    }
    if (goes_on) {
        backup_restore_linked(log->backup, unless_set(&first));
    }
    log->has_failed = first;
    if (first) {
        g_propagate_error(error, first);
    }
    return !log->has_failed;
}

bool undo_has_failed(const UndoLog *log)
{
    return log->has_failed;
}
