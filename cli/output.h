/* What the commands that make or read runs print. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "core/overwrite.h"
#include "core/run.h"

/* Fails if any of the standard output has been lost, now or earlier. */
bool output_flush(GError **error);

/* One line of JSON, flushed, so that a pipe sees it at once. */
void output_record(const json_t *record);

/* The header, and the results that stand; without the failed ones if they will be tried again. */
void output_records(const Run *run, bool with_failed);

/* Sentences that each follow a newline: on standard error, if the output is JSON. */
void output_verdict(const char *sentences, bool json);

/* Names a report: on standard error, if the output is JSON. */
void output_report_path(const char *folder, bool json);

/* Prints how an array of Members stand beside each other, and writes their report. */
bool output_fleet(const GPtrArray *members, const char *folder, bool json, GError **error);

/* If the error is that a folder cannot be written, adds what to do. */
void output_advise_folder(GError **error);

/*
 * Before the measurements, which would otherwise be lost: that an option's file can be written, and
 * that nothing is lost by it. The inputs may be read before this or after.
 */
bool output_check_file(const char *option, const char *file, OutputKind kind, GError **error);

/* Writes the file of --emit, whole or not at all, and says so. */
bool output_emit(const char *file, const char *text, GError **error);

#endif
