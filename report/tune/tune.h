/* The report's parts for a user's formula, and for a user's kernel. */
#ifndef REPORT_TUNE_TUNE_H
#define REPORT_TUNE_TUNE_H

#include "report/chapter.h"

extern const Chapter formulas_chapter;
extern const Chapter kernels_chapter;

extern const FigureKind candidates_figures[];

#endif
