/* Runs to a folder: report.html, results.csv and figures/. It reads records and nothing else. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "core/run.h"
#include "report/folder.h"

/*
 * Without a working gnuplot all but the pictures are still written, and a warning says how to draw
 * them elsewhere. It fails rather than replace a file that is not from an earlier report.
 */
bool report_write(const Run *run, const char *folder, GError **error);

/*
 * The same for an array of Members and one of their Comparisons. The page opens with the outliers
 * and the overlaid figures, and then has each run that is shown whole.
 */
bool report_write_fleet(const GPtrArray *members, const GPtrArray *comparisons, const char *folder,
                        GError **error);

#endif
