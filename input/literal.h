/* The spelling of one number: decimal or hexadecimal, as C, Fortran or a spreadsheet writes it. */
#ifndef INPUT_LITERAL_H
#define INPUT_LITERAL_H

#include <stdint.h>

#include "input/source_file.h"

typedef struct {
    char point;   /* '.' or ',' */
    bool grouped; /* whether the other of those may stand between thousands */
} Notation;

#define NOTATION_PLAIN ((Notation){'.', false})

typedef enum {
    LITERAL_NUMBER,
    LITERAL_NOT_FINITE,
    LITERAL_TOO_LONG,
    LITERAL_OUT_OF_RANGE,
    LITERAL_TEXT, /* not a number at all */
} LiteralKind;

/* Its digits as a whole number, times 10^exponent, or 2^exponent in base 16. */
typedef struct {
    bool negative;
    unsigned base;
    Span digits; /* with any marks among them */
    bool fits;   /* whether they fit in `whole` */
    uint64_t whole;
    long exponent;
} Literal;

LiteralKind literal_scan(Span text, Notation notation, Literal *literal);

/* Whether it is meant as a number in that notation, even one that will be refused. */
bool literal_is_numeric(Span text, Notation notation);

/* Sets the error that says why the text was not LITERAL_NUMBER, and how to mend it. */
void literal_blame(const Source *source, size_t line, Span text, Notation notation, GError **error);

#endif
