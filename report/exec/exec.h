/* The report's part for `fpmap exec`. */
#ifndef REPORT_EXEC_EXEC_H
#define REPORT_EXEC_EXEC_H

#include "report/chapter.h"

extern const Chapter exec_chapter;

extern const FigureKind exec_figures[];

GPtrArray *exec_tables(const Rows *rows);

/* The records of that name, in the order that they were made in. */
GPtrArray *exec_records(const Rows *rows, const char *name);

/* A mode's outputs, in the program's order. */
GPtrArray *exec_outputs(const Rows *rows, const char *mode);

/* The only record of that name, or NULL. */
const json_t *exec_record(const Rows *rows, const char *name);

/* "reduce.h:40, called from main.cu:17", of a line that blame found. */
char *exec_describe_line(const json_t *line);

/* All its findings, each after a newline. The answer comes last. */
char *exec_findings(const Rows *rows);

#endif
