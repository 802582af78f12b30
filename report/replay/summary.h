/* Many launches in one table: a line for each, and a column for each mode. */
#ifndef REPORT_REPLAY_SUMMARY_H
#define REPORT_REPLAY_SUMMARY_H

#include "report/draw/table.h"

/* Of an array of LaunchResults, which is not empty. Its headings last as long as their records. */
Table *summary_table(const GPtrArray *launches);

#endif
