/*
 * Preprocessed code, which knows the user's file and line for each of its own lines; and edits to
 * it.
 *
 * With no macros left, each node of its tree is one stretch of its text, so any can be rewritten.
 * No edit adds or removes a line.
 */
#ifndef INPUT_SOURCE_UNIT_H
#define INPUT_SOURCE_UNIT_H

#include "input/source/ast.h"

typedef struct {
    const char *file; /* interned; NULL for no place */
    int line;
} Place;

typedef struct {
    char *text;
    GArray *places; /* one a line */
    GArray *edits;
    Ast *ast; /* once it is parsed */
} Unit;

/* It takes the text, and a reference to the places. */
Unit *unit_new(char *text, GArray *places);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

/*
 * Parses it as CUDA device code, inside a namespace. Before that namespace come `declarations`, and
 * then input/source/builtins.cuh. No header of the system's or of a toolkit's is read.
 */
bool unit_parse(Unit *unit, const char *declarations, GError **error);

/* The rest needs it parsed. */

/* The first token that begins at that offset or later. */
const Token *unit_token(const Unit *unit, guint offset);

Place unit_place(const Unit *unit, guint offset);

char *unit_excerpt(const Unit *unit, guint begin, guint end);

/* FAULT_INPUT, with "FILE:LINE: reason". It is false. */
bool unit_refuse(const Unit *unit, guint offset, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/*
 * Edits nest as the stretches do, the earlier outside the later if they have the same one. A
 * replacement drops the edits inside it, and an edit that is made twice counts once.
 */
void unit_wrap(Unit *unit, guint begin, guint end, const char *before, const char *after);
void unit_replace(Unit *unit, guint begin, guint end, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* A new unit, not yet parsed, with the edits made. This one keeps them. */
Unit *unit_edited(const Unit *unit);
void unit_forget_edits(Unit *unit);

/* The edited text without its empty lines. `marked` adds #line, for a compiler's messages. */
char *unit_print(const Unit *unit, bool marked);

#endif
