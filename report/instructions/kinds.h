/* The kinds of row that the instructions suite has. */
#ifndef REPORT_INSTRUCTIONS_KINDS_H
#define REPORT_INSTRUCTIONS_KINDS_H

#include "report/rows.h"

typedef enum {
    KIND_INSTRUCTION,
    KIND_SLOW_PATH,
    KIND_MATRIX,
    KIND_SOURCE, /* an operator as a kernel's source has it */
} Kind;

Kind kinds_of(const json_t *row);

/* The rows of a kind, borrowed; with `measured`, only those that are ok. */
GPtrArray *kinds_select(const Rows *rows, Kind kind, bool measured);

const json_t *kinds_ordinary(const Rows *rows, const json_t *slow);

/* What a source row's name says of its operator: add, mul-add. */
char *kinds_operator(const json_t *source);

/* A name without the words that every mma has. */
char *kinds_short_name(const json_t *row);

/* What it does with subnormals, in a word or three; or "". */
char *kinds_subnormals(const json_t *row);

#endif
