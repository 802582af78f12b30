/* The report's chapter for stencils. */
#ifndef REPORT_STENCIL_STENCIL_H
#define REPORT_STENCIL_STENCIL_H

#include "report/chapter.h"

extern const Chapter stencil_chapter;

extern const FigureKind stencil_figures[];

/* "f16", or with another format to compute in, "f16 in f32". */
char *stencil_precision_of(const json_t *row);

#endif
