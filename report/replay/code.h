/* The tables that are about a replayed kernel's code, and not about its outputs. */
#ifndef REPORT_REPLAY_CODE_H
#define REPORT_REPLAY_CODE_H

#include "report/draw/table.h"
#include "report/replay/launches.h"

/* Blame, infinities and NaNs, what was rewritten and what was not. If it is to be `brief`, a
 * terminal gets only what --blame asked for. */
void code_add_tables(GPtrArray *tables, const LaunchResults *launch, bool brief);

/*
 * A record's blamed sites, the worst first, with those of one source line together: each is its
 * worst site, with `where`, `count`, and all their names as `instruction`.
 */
json_t *code_blamed_lines(const json_t *record);

/* A table whose title ends with the launch's. */
Table *code_new_table(const LaunchResults *launch, const char *title, const char *about,
                      const Column *columns);

#endif
