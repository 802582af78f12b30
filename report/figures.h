/* The report's figures. A format has one colour throughout, and a variant one symbol. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "report/plot.h"
#include "report/rows.h"

typedef struct {
    const char *file;
    const char *heading;
    const char *how_to_read;
    bool per_name; /* one figure for each operation, or one for all */
    void (*draw)(Plot *plot, const Rows *rows, const char *name);
} FigureKind;

/* Ends with a kind that has no file. */
extern const FigureKind figure_kinds[];

/* The plots of a kind that have something to show. Their files' names start with `prefix`. */
GPtrArray *figures_draw(const FigureKind *kind, const Rows *rows, const char *prefix);

#endif
