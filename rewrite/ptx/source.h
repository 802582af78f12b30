/* Where in the user's source a statement comes from, as .loc directives tell. */
#ifndef REWRITE_PTX_SOURCE_H
#define REWRITE_PTX_SOURCE_H

#include "core/record.h"

typedef struct SourceLine SourceLine;

struct SourceLine {
    const char *file;
    guint line;
    const char *inlined;      /* the name of the inlined function that it is in, or NULL */
    const SourceLine *caller; /* the line that this was inlined at, or NULL */
};

/* A module's files, names of inlined functions, and lines. */
typedef struct Sources Sources;

Sources *sources_new(void);
void sources_free(Sources *sources);

void sources_add_file(Sources *sources, guint number, const char *path);

/* The text between the braces of the section .debug_str. */
void sources_add_names(Sources *sources, const char *section);

/*
 * Takes each .loc in turn, after the files and names. What was inlined from CUDA's own headers is
 * put down to the user's line that called it, if there is one. NULL if it names no line.
 */
const SourceLine *sources_locate(Sources *sources, const char *directive);

/* Gives a record the line's `inlined` and `callers`, as rewrite.h has them for a site. */
void sources_describe_callers(const SourceLine *line, json_t *record);

#endif
