/* A few runs against their baseline, by kind of work: that tells memory from arithmetic. */
#ifndef REPORT_FLEET_BREAKDOWN_H
#define REPORT_FLEET_BREAKDOWN_H

#include "report/table.h"

/* It has no lines if the runs hold one kind of work. */
Table *breakdown_table(const GPtrArray *bases, const GPtrArray *comparisons);

#endif
