/* The report on the ops suite. */
#ifndef REPORT_OPS_OPS_H
#define REPORT_OPS_OPS_H

#include "report/chapter.h"

extern const Chapter ops_chapter;

extern Finding *const ops_findings[];
extern const FigureKind ops_figures[];

#endif
