/* The report's part for `fpmap patch`. */
#ifndef REPORT_PATCH_PATCH_H
#define REPORT_PATCH_PATCH_H

#include "report/chapter.h"

extern const Chapter patch_chapter;

extern const FigureKind patch_figures[];

GPtrArray *patch_tables(const Rows *rows);

/* NULL if the search did not finish. */
const json_t *patch_chosen(const Rows *rows);

/* For a terminal: lines that each follow a newline. The answer comes last. */
GString *patch_findings(const Rows *rows, bool verbose);

#endif
