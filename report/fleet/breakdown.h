/* A few runs against their baseline, by kind of work: that tells memory from arithmetic. */
#ifndef REPORT_FLEET_BREAKDOWN_H
#define REPORT_FLEET_BREAKDOWN_H

#include "report/draw/table.h"

/* Of at least one Comparison. It has no lines for a single kind of work. */
Table *breakdown_table(const GPtrArray *comparisons);

#endif
