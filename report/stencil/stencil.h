/* The report's part for stencils. */
#ifndef REPORT_STENCIL_STENCIL_H
#define REPORT_STENCIL_STENCIL_H

#include "report/part.h"

extern const Part stencil_part;

extern const FigureKind stencil_figures[];

/* "f16", or with another format to compute in, "f16 in f32". */
char *stencil_precision_of(const json_t *row);

#endif
