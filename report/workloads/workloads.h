/* The report on workloads: the composite and apps suites, and the commands that run one of them. */
#ifndef REPORT_WORKLOADS_WORKLOADS_H
#define REPORT_WORKLOADS_WORKLOADS_H

#include "report/chapter.h"

extern const Chapter workloads_chapter;

/* Which format and method to take, if the rows are of one workload. */
void workloads_choose(GString *text, const Rows *rows);

extern Finding *const workloads_findings[];
extern const FigureKind workloads_figures[];

#endif
