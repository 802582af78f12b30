/* What a suite gives the report: sentences, figures and tables, all made from its records. */
#ifndef REPORT_PART_H
#define REPORT_PART_H

#include "report/plot.h"
#include "report/rows.h"
#include "report/table.h"

/* Writes one sentence or two, or nothing if the records lack what it would say. */
typedef void Finding(GString *text, const Rows *rows);

typedef struct {
    const char *file; /* NULL ends a list */
    const char *heading;
    const char *how_to_read;
    bool per_name; /* one figure for each operation, or one for all */
    void (*draw)(Plot *plot, const Rows *rows, const char *name);
} FigureKind;

typedef struct {
    const char *suite;        /* or several, with spaces between */
    Finding *const *findings; /* the most important first; NULL ends them */
    const FigureKind *figures;
    GPtrArray *(*tables)(const Rows *rows);

    /* A table that a page folds away under one group of the first. May be NULL. */
    Table *(*details)(const Rows *rows, const char *group);
} Part;

/* Ends with NULL. */
extern const Part *const parts[];

/* What a run found, in plain text. */
GPtrArray *parts_findings(const Run *run);

/* Prints the device's name, and every part's tables. */
void parts_print(FILE *output, const Run *run);

#endif
