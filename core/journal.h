/*
 * A RUN as it is written. The file grows by one whole line as each measurement ends, so whatever
 * stops the program, every finished record is there.
 */
#ifndef CORE_JOURNAL_H
#define CORE_JOURNAL_H

#include "core/run.h"

typedef struct {
    Run *run; /* all that the file holds */
    int file; /* -1 if it is not kept */
} Journal;

/*
 * Starts a run in a folder, or with `resume` continues the one that is there, if its device,
 * options and question are the header's. It never overwrites one, and refuses one that is being
 * written.
 */
Journal *journal_open(const char *folder, json_t *header, bool resume, GError **error);

/* For a command that has long work to do before it can open one. */
bool journal_check_unused(const char *folder, GError **error);

/* One that is only in memory. */
Journal *journal_open_unkept(json_t *header);

/* Whether the id has a record that need not be tried again. */
bool journal_has_finished(const Journal *journal, const char *id);

/* The Run has the record even if the file does not take it, so that it can still be shown. */
bool journal_append(Journal *journal, json_t *record, GError **error);

/* Network file systems may report a full disk only here. */
bool journal_flush(Journal *journal, GError **error);

/* Removes the file if it has no result, so that it does not bar the next attempt. */
void journal_withdraw(Journal *journal);

void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

#endif
