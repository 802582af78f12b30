/* Replacements in a program's files, and the unified diff that they make. */
#ifndef TUNE_PROGRAM_EDIT_EDITS_H
#define TUNE_PROGRAM_EDIT_EDITS_H

#include "tune/program/model/sources.h"

typedef struct {
    const SourceFile *file;
    guint begin;
    guint end;
    char *text;
} Edit;

GArray *edits_new(void);

/* It is dropped if it overlaps an earlier one, or if the file takes no edits. */
void edits_add(GArray *edits, const SourceFile *file, guint begin, guint end, const char *format,
               ...) G_GNUC_PRINTF(5, 6);

/* By file, and then from the start. */
void edits_sort(GArray *edits);

/* These two take sorted edits, all of one file. */
char *edits_apply(const char *text, const Edit *edits, guint count);
void edits_add_diff(GString *diff, const char *name, const char *text, const Edit *edits,
                    guint count);

/* "\r\n" or "\n", as the file's first line ends. */
const char *edits_line_end(const SourceFile *file);

/* The offset at which the line that holds an offset starts. */
guint edits_line_start(const char *text, guint offset);

#endif
