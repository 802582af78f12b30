/* The report on the instructions suite. */
#ifndef REPORT_INSTRUCTIONS_INSTRUCTIONS_H
#define REPORT_INSTRUCTIONS_INSTRUCTIONS_H

#include "report/part.h"

extern const Part instructions_part;

extern Finding *const instructions_findings[];
extern const FigureKind instructions_figures[];

#endif
