/* Runs to a folder: report.html, results.csv and figures/. It reads records and nothing else. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "core/run.h"

#define REPORT_FILE "report.html"

/*
 * Each Run gets its own part of the page. Without a working gnuplot all but the pictures are still
 * written, and a warning says how to draw them elsewhere.
 */
bool report_write(const GPtrArray *runs, const char *folder, GError **error);

#endif
