/*
 * Which files fpmap may replace: only those that it wrote itself, and has not read in this command.
 *
 * Its own are known by how they start; code, which people edit, also by a checksum. Every user's
 * file that is read is noted here, and so is every file that an option names for writing; whichever
 * of the two comes second is refused. Files are compared by inode, so links and other spellings of
 * a path make no difference.
 */
#ifndef CORE_OVERWRITE_H
#define CORE_OVERWRITE_H

#include "core/fault.h"

typedef enum {
    OUTPUT_RECORDS,
    OUTPUT_RANK_NOTE,
    OUTPUT_PAGE,
    OUTPUT_RESULTS_CSV,
    OUTPUT_RUNS_CSV,
    OUTPUT_PLOT_SCRIPT,
    OUTPUT_PLOT_DATA,
    OUTPUT_PICTURE,
    OUTPUT_TYPES, /* the header of `tune --emit` */
    OUTPUT_CODE,  /* that, or what any other --emit writes */
    OUTPUT_ARRAY,
} OutputKind;

/* Whether the file exists, and starts as fpmap's files of that kind do. */
bool overwrite_is_own(const char *path, OutputKind kind);

#define OVERWRITE_SEAL "// fpmap will not replace this file once it is edited. Checksum: "

/* Code to be emitted, with a last line that starts so. */
char *overwrite_seal(const char *text);

/* These three fail with FAULT_INPUT. */

/* Before reading a user's file. Fails if it is reserved for writing. */
bool overwrite_note_input(const char *path, GError **error);

/* Before writing. Fails if that would lose anything: an input, another output, or a user's file. */
bool overwrite_check(const char *path, OutputKind kind, GError **error);

/* The same, for a file that will be written later and must not be put to another use until then. */
bool overwrite_reserve(const char *path, OutputKind kind, GError **error);

#endif
