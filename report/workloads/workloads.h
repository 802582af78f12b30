/* The report on workloads: the composite and apps suites, and the commands that run one of them. */
#ifndef REPORT_WORKLOADS_WORKLOADS_H
#define REPORT_WORKLOADS_WORKLOADS_H

#include "report/part.h"

extern const Part workloads_part;

extern Finding *const workloads_findings[];
extern const FigureKind workloads_figures[];

#endif
