/* The report's part for `fpmap replay`. */
#ifndef REPORT_REPLAY_REPLAY_H
#define REPORT_REPLAY_REPLAY_H

#include "report/chapter.h"

extern const Chapter replay_chapter;

extern const FigureKind replay_figures[];

GPtrArray *replay_tables(const Rows *rows);

/* All its findings, each after a newline. */
char *replay_findings(const Rows *rows);

/* The launches that were replayed, out of how many, and each mode's verdict over them all. */
void replay_find_verdict(GString *text, const Rows *rows);

/*
 * Fails if a launch or a mode did not run, or unless one mode is shown to meet the tolerance in
 * every launch. If the user `named` no mode, the formats that the search found also count.
 */
bool replay_check(const Rows *rows, bool named, GError **error);

#endif
