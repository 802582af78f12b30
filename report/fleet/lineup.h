/* A few runs beside their baseline, with a line for each row. */
#ifndef REPORT_FLEET_LINEUP_H
#define REPORT_FLEET_LINEUP_H

#include <stdio.h>

#include "report/fleet/comparison.h"

enum {
    LINEUP_LIMIT = 4
};

/* Of at least one Comparison. It leaves out the points of sweeps, unless they are worse. */
void lineup_print(FILE *output, const GPtrArray *comparisons);

#endif
