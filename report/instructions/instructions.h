/* The report on the instructions suite. */
#ifndef REPORT_INSTRUCTIONS_INSTRUCTIONS_H
#define REPORT_INSTRUCTIONS_INSTRUCTIONS_H

#include "report/chapter.h"

extern const Chapter instructions_chapter;

extern Finding *const instructions_findings[];
extern const FigureKind instructions_figures[];

#endif
