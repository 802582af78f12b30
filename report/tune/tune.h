/* The report's parts for a user's formula, and for a user's kernel. */
#ifndef REPORT_TUNE_TUNE_H
#define REPORT_TUNE_TUNE_H

#include "report/part.h"

extern const Part formulas_part;
extern const Part kernels_part;

extern const FigureKind candidates_figures[];

#endif
