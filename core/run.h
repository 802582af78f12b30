/* A RUN as it is read back: one device's results, from the results.jsonl of a folder. */
#ifndef CORE_RUN_H
#define CORE_RUN_H

#include "core/fault.h"
#include "core/record.h"

#define RUN_FILE "results.jsonl"

typedef struct {
    char *path;         /* of the file */
    json_t *header;     /* the "run" record; NULL only if the file has no whole line */
    json_t *results;    /* by id, in order of first appearance; the last record of an id stands */
    size_t whole_bytes; /* where a torn last line starts, or else the size of the file */
} Run;

/* Reads a folder's results, or that file named directly. It must have a header. */
Run *run_read(const char *folder, GError **error);

/* Reads an open file. A torn last line gets a warning; any other damage is an error. */
Run *run_read_file(int file, const char *path, GError **error);

void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* The header's description of the device. */
const json_t *run_device(const Run *run);

/* The results, borrowed, in order. */
GPtrArray *run_results(const Run *run);

size_t run_count(const Run *run, const char *status);

/* "3 of 792 measurements failed; the first is ID: REASON", or NULL if none did. */
char *run_describe_failures(const Run *run);

/*
 * What a run lacks of the work that it set out to do, or NULL if it lacks nothing: the rows that it
 * never reached, and those that another process on the GPU disturbed. It reads as a clause, such as
 * "1,203 of 2,605 measurements were never made (it stops after ...)".
 */
char *run_describe_missing(const Run *run);

/* FAULT_INPUT if it lacks any: conclusions drawn from the rest could be wrong. */
bool run_check_whole(const Run *run, GError **error);

/* The command that began the run, with what makes it measure the rest. */
char *run_resume_command(const Run *run);

#endif
