/*
 * The undo log of one run: a snapshot of each path from before its first change. Undoing a log can
 * fill another with the opposite steps, which is how the kept run's files come back at the end.
 *
 * A rename of a folder or a large file is a step of its own, undone by renaming it back, so that
 * nothing is copied. All paths are resolved ones.
 */
#ifndef STUDY_PROGRAM_SANDBOX_UNDO_H
#define STUDY_PROGRAM_SANDBOX_UNDO_H

#include "study/program/sandbox/paths.h"

typedef struct UndoLog UndoLog;

/* The copies go in `folder`. */
UndoLog *undo_new(const char *folder);

/* Also removes the copies, unless they could not all be put back. */
void undo_free(UndoLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UndoLog, undo_free)

typedef enum {
    SAVE_METADATA,
    SAVE_CONTENTS,
    SAVE_AS_ABSENT, /* it has just been made */
} SaveKind;

bool undo_save(UndoLog *log, const char *path, SaveKind kind, GError **error);

typedef struct {
    const char *from;
    const char *to;
    unsigned flags; /* renameat2's */
    bool was_tried; /* here, so that the program must not make the call */
    int failure;    /* its errno, or 0 */
} Rename;

bool undo_prepare_rename(UndoLog *log, Rename *request, const Exemptions *exemptions,
                         GError **error);

bool undo_knows(const UndoLog *log, const char *path);

/* Whether the path is known, and no longer as it was saved. */
bool undo_has_changed(const UndoLog *log, const char *path);

/*
 * Puts back all that it can, and can be called only once. `redo` may be NULL; after a failure it
 * still leads back to the state before this call. `left` gains each folder that the run made and
 * that stays, since it holds other files.
 */
bool undo_apply(UndoLog *log, UndoLog *redo, GPtrArray *left, GError **error);

bool undo_has_failed(const UndoLog *log);

#endif
