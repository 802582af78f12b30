/* Splits a line that a program printed into numbers and the text between them. */
#ifndef STUDY_PROGRAM_PRINTED_NUMERAL_H
#define STUDY_PROGRAM_PRINTED_NUMERAL_H

#include "input/source_file.h"

typedef enum {
    NUMERAL_INTEGER,    /* no point and no exponent, which is also how %g prints 3.0 */
    NUMERAL_FIXED,      /* 0.25 */
    NUMERAL_SCIENTIFIC, /* 2.5e-01, 0.25D+00, 0.25-100 */
    NUMERAL_HEX,        /* 0x1p-2, which is exact */
    NUMERAL_SPECIAL,    /* nan, inf */
    NUMERAL_STARS,      /* Fortran's mark of a number too wide for its field; its value is NaN */
} NumeralForm;

/* A number as it was printed. */
typedef struct {
    long double value;
    guint32 start; /* in its transcript's text */
    guint16 length;
    gint16 place;        /* its last digit counts 10^place */
    guint8 digits;       /* significant ones; none in a zero */
    guint8 form;         /* a NumeralForm */
    guint8 zeros;        /* that end those digits, or a zero's fraction */
    bool continues_list; /* it follows another inside brackets, as in an array's repr */
} Numeral;

typedef enum {
    PIECE_NUMBER,
    PIECE_WORD, /* also a name with digits in it: f64, sm_90, cuda:0 */
    PIECE_SYMBOL,
    PIECE_SPACE,
    PIECE_INCIDENTAL, /* an address, date, clock time, version or type's name, which may change */
} PieceKind;

typedef struct {
    PieceKind kind;
    Span text;
    Numeral numeral; /* of a number, without `start` and `continues_list` */
} Piece;

/* Start from `{line, line.start}`. The byte after the line must be a newline or a NUL. */
typedef struct {
    Span line;
    const char *at;
    int depth; /* of brackets and parentheses */
} LineScanner;

/* False at the end of the line. */
bool scanner_next(LineScanner *scanner, Piece *piece);

/* Whether a word is in a list with spaces between, in any letter case. */
bool word_is_among(Span word, const char *list);

#endif
