/* A few runs beside their baseline, with a line for each row. */
#ifndef REPORT_FLEET_LINEUP_H
#define REPORT_FLEET_LINEUP_H

#include <stdio.h>

#include "report/fleet/comparison.h"

enum {
    LINEUP_LIMIT = 4
};

/* Of an array of Members and one of Comparisons. It leaves out sweeps' points that all pass. */
void lineup_print(FILE *output, const GPtrArray *bases, const GPtrArray *comparisons);

#endif
