/* What is at one path, saved so that it can be put back: a file, a folder, a link or nothing. */
#ifndef STUDY_PROGRAM_SANDBOX_SNAPSHOT_H
#define STUDY_PROGRAM_SANDBOX_SNAPSHOT_H

#include <sys/stat.h>

#include "core/fault.h"

/* Hard links to one file share one of these, so it is saved as it was before any was written. */
typedef struct {
    struct stat status;
    char *copy;   /* of a regular file's contents; NULL while only its metadata is at stake */
    char *target; /* of a symbolic link */
    int handle;   /* for a file with several names, by which to link to it again; else -1 */
} SavedFile;

typedef struct {
    char *path;
    SavedFile *file; /* NULL if nothing was there; the backup owns it */
} Snapshot;

/* Keeps the saved files, with their contents in a folder that it makes. */
typedef struct Backup Backup;

Backup *backup_new(const char *folder);

/* The folder stays. */
void backup_free(Backup *backup);

/*
 * A run can write to a file by one name and then remove that name, while another name lives on.
 * These save the present state of each such file that `known` has, and put it back.
 */
bool backup_save_linked(Backup *backup, const Backup *known, GError **error);
bool backup_restore_linked(const Backup *backup, GError **error);

/* Of the metadata alone. */
bool snapshot_take(Snapshot *snapshot, Backup *backup, GError **error);

/* Does nothing if they are saved already, or the file has none. */
bool snapshot_save_contents(Snapshot *snapshot, Backup *backup, GError **error);

bool snapshot_lacks_contents(const Snapshot *snapshot);
bool snapshot_is_folder(const Snapshot *snapshot);
bool snapshot_is_current(const Snapshot *snapshot);

/*
 * The three passes that put a set of snapshots back. The first removes what is in the way, and
 * takes children before their parents. It leaves a folder that has other files in it, and says so.
 * The second takes parents first. The third gives folders their modes, which may forbid writing.
 */
bool snapshot_clear_way(const Snapshot *snapshot, bool *is_left, GError **error);
bool snapshot_restore(const Snapshot *snapshot, GError **error);
bool snapshot_restore_folder_mode(const Snapshot *snapshot, GError **error);

#endif
