/*
 * The floating-point literals of a user's kernel. R(0.1) is rounded straight into whichever format
 * it meets; a bare 0.1 has been rounded to a double before any format sees it.
 */
#ifndef TUNE_KERNEL_LITERALS_H
#define TUNE_KERNEL_LITERALS_H

#include "input/formula/tree.h"
#include "input/tokens.h"

typedef struct {
    char *text; /* what R has in its brackets, without spaces */
    const Node *value;
    const Node *negated;
} Constant;

/* An array of the distinct Constants in the tokens. Their nodes go in `pool`. */
GArray *literals_find_constants(const GArray *tokens, Formula *pool, GError **error);

/* Whether it is a literal that its own type has to round, or a constant such as M_PI. */
bool literals_is_rounded(const Token *token);

/* For a floating literal, or M_PI: adds it to the constants as if it were in an R(), and returns
 * that text. */
char *literals_add_typed(GArray *constants, const Token *token, Formula *pool);

/* Whether it is in code or a macro, and not in another preprocessor line. */
bool literals_is_in_code(const Token *token);

/* The next token from this one on that has no edit and is not inside an R(). */
Token *literals_next_bare(Token *token);

/* Edits each bare literal that loses nothing, such as 0.5, into number.cuh's fpmap::exact. */
void literals_mark_exact(const GArray *tokens);

#endif
