/* The math suite's part of the report. */
#ifndef REPORT_MATH_MATH_H
#define REPORT_MATH_MATH_H

#include "report/part.h"

extern const Part math_part;
extern Finding *const math_findings[];
extern const FigureKind math_figures[];

#endif
