/* The guardian's end of the notices: it saves what a run is about to change, and then answers. */
#ifndef STUDY_PROGRAM_SANDBOX_WATCH_H
#define STUDY_PROGRAM_SANDBOX_WATCH_H

#include "study/program/sandbox/undo.h"

typedef struct {
    UndoLog *log;
    const Exemptions *exemptions;
    const char *protected_folder; /* where the copies are; the program may change nothing there */

    char *socket_name;
    GArray *sockets;     /* of struct pollfd: the listener, and then its connections */
    GHashTable *written; /* the paths that the program certainly wrote, removed or replaced */
    GHashTable *opened;  /* those of existing files that it opened in a way that lets it write */
    char *unwatched;     /* the last program that it started and that ignores LD_PRELOAD */
    bool has_heard;      /* from any process at all */
} Watch;

/* The caller sets the first three fields. */
bool watch_start(Watch *watch, GError **error);

/*
 * Waits at most that long for a notice, or for one of two other descriptors to be readable, and
 * answers what has come. It fails if a file cannot be saved; the program's call is then refused.
 */
bool watch_serve(Watch *watch, const int others[2], int milliseconds, GError **error);

void watch_note_program(Watch *watch, const char *path);

void watch_clear(Watch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

#endif
