/* A run's results as CSV (RFC 4180): a line for each, and a column for each field that any has. */
#ifndef REPORT_CSV_H
#define REPORT_CSV_H

#include "core/run.h"

GString *csv_of(const Run *run);

/* The same, of any array of records. */
GString *csv_of_records(const GPtrArray *records);

#endif
