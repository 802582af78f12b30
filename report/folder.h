/* The files of a report, and whether a folder can take them without the loss of any of a user's. */
#ifndef REPORT_FOLDER_H
#define REPORT_FOLDER_H

#include "core/fault.h"

#define REPORT_FILE "report.html"
#define FOLDER_RESULTS "results.csv"
#define FOLDER_RUNS "runs.csv"
#define FOLDER_FIGURES "figures"

/*
 * Fails with FAULT_INPUT if a report, of one run or of `several`, could replace a file that it must
 * not. It needs no records, so it can be asked before measuring.
 */
bool folder_check(const char *folder, bool several, GError **error);

/* The same for the four files of one figure. */
bool folder_check_figure(const char *folder, const char *name, GError **error);

#endif
