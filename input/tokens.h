/* The words of a user's code, as input/code.h gives it, and the text that edits to them make. */
#ifndef INPUT_TOKENS_H
#define INPUT_TOKENS_H

#include "input/source.h"

typedef enum {
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_QUOTED,
    TOKEN_MARK, /* one character */
    TOKEN_END,
} TokenKind;

typedef struct {
    TokenKind kind;
    Span text;
    const char *file; /* interned */
    int line;
    int directive;    /* its place in a preprocessor line, from 1 for the #; or 0 */
    const char *edit; /* interned text to stand in its place, or NULL */
} Token;

/* An array of Tokens that ends with TOKEN_END. It borrows the text. */
GArray *tokens_of(const char *text);

/* The text with the edits, each token on its own line still. */
char *tokens_render(const GArray *tokens, const char *text);

bool token_is(const Token *token, const char *word);

/* The list ends with NULL. */
bool token_is_any(const Token *token, const char *const *words);

char *token_text(const Token *token);

void token_edit(Token *token, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The bracket that closes one of ( [ { <, or else TOKEN_END. */
Token *token_closer(Token *opener);

/* FAULT_INPUT, with "FILE:LINE: reason". It is false. */
bool token_refuse(const Token *token, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
