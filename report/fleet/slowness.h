/* Puts a card's slower rows down to their causes: its clock, its memory, or one of its units. */
#ifndef REPORT_FLEET_SLOWNESS_H
#define REPORT_FLEET_SLOWNESS_H

#include "report/fleet/comparison.h"

/* "memory 10% slow, f64 8% slow in 2 of 310 rows", or "" if no row is slower. */
char *slowness_describe(const Comparison *comparison);

#endif
