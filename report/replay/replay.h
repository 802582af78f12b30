/* The report's part for `fpmap replay`. */
#ifndef REPORT_REPLAY_REPLAY_H
#define REPORT_REPLAY_REPLAY_H

#include "report/part.h"

extern const Part replay_part;

extern const FigureKind replay_figures[];

GPtrArray *replay_tables(const Rows *rows);

/* All its findings, each after a newline. */
char *replay_findings(const Rows *rows);

/*
 * Fails if a launch or a mode did not run, or the tolerance is not met: by one of the modes in
 * every launch if the user `named` them, and else by anything in each.
 */
bool replay_check(const Rows *rows, bool named, GError **error);

#endif
