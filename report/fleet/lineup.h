/* A few runs beside their baseline, with a line for each row. */
#ifndef REPORT_FLEET_LINEUP_H
#define REPORT_FLEET_LINEUP_H

#include <stdio.h>

#include "report/fleet/comparison.h"

enum {
    LINEUP_LIMIT = 4
};

/* Of the baseline's Marks and its Comparisons. It leaves out sweeps' points that all pass. */
void lineup_print(FILE *output, const GArray *marks, const GPtrArray *comparisons);

#endif
