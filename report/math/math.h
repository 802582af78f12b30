/* The math suite's chapter of the report. */
#ifndef REPORT_MATH_MATH_H
#define REPORT_MATH_MATH_H

#include "report/chapter.h"

extern const Chapter math_chapter;
extern Finding *const math_findings[];
extern const FigureKind math_figures[];

#endif
