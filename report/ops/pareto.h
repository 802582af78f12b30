/* The trade-off between speed and accuracy. */
#ifndef REPORT_OPS_PARETO_H
#define REPORT_OPS_PARETO_H

#include "report/rows.h"

/*
 * The device's rows for a name that no other beats in both gops and bits, from the fastest to the
 * most accurate. Bits are compared to a tenth, since finer differences come from the sample.
 */
GPtrArray *pareto_front(const Rows *rows, const char *name);

#endif
