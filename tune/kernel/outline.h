/* The declarations of a user's file, as far as brackets and a few words can tell them apart. */
#ifndef TUNE_KERNEL_OUTLINE_H
#define TUNE_KERNEL_OUTLINE_H

#include "input/tokens.h"

typedef enum {
    DECLARES_OTHER,
    DECLARES_ALIAS, /* typedef, using or #define: `name` stands for the tokens of `meaning` */
    DECLARES_KERNEL,
    DECLARES_FOR_HOST,
} Declares;

typedef struct {
    Token *first;
    Token *end;
} Tokens;

typedef struct {
    Declares what;
    Tokens all;
    Token *name;    /* of an alias or a kernel */
    Tokens meaning; /* or a kernel's parameters */
    bool has_body;
    const char *scope; /* interned: "", or the namespaces round it, as "a::b::" */
} Declaration;

/* An array of Declarations, outside any function or class. */
GArray *outline_of(const GArray *tokens);

/* The last alias of that name, or NULL. */
const Declaration *outline_find_alias(const GArray *outline, const Token *name);

/* Edits its tokens away, but for any preprocessor lines in its midst. */
void declaration_remove(const Declaration *declaration);

#endif
