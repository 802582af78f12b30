/* The words of a formula in infix notation, and the errors that point at them. */
#ifndef INPUT_FORMULA_SCANNER_H
#define INPUT_FORMULA_SCANNER_H

#include "input/source_file.h"

typedef enum {
    SYMBOL_END,
    SYMBOL_BREAK, /* a semicolon, or the end of a line that can end a statement */
    SYMBOL_NUMBER,
    SYMBOL_NAME,
    SYMBOL_MARK,
} SymbolKind;

typedef struct {
    SymbolKind kind;
    Span text;
    const char *mark; /* in plain spelling, whatever was typed; "" if it means nothing here */
} Symbol;

/* An array of Symbols that ends with SYMBOL_END. The text must be UTF-8. If all its statements are
 * `assignments`, a line that starts with a sign goes on from the one before. */
GArray *scanner_symbols(Span text, bool assignments);

/* "column 7", or in a text of several lines "line 2, column 7". It counts characters, from 1. */
char *scanner_place(Span text, const char *at);

#endif
