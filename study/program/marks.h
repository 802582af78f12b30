/* A program's own output, with the digits that mean nothing marked. */
#ifndef STUDY_PROGRAM_MARKS_H
#define STUDY_PROGRAM_MARKS_H

#include "study/program/judgement.h"

typedef enum {
    MARK_NOISE,     /* digits that the samples or the jitter moved */
    MARK_SET_ASIDE, /* a timer, a rate or a size */
} MarkKind;

typedef struct {
    MarkKind kind;
    size_t start; /* in bytes of the line's text */
    size_t length;
} Mark;

typedef struct {
    const char *source; /* "stdout", "stderr" or a file's name; the baseline owns it */
    size_t number;      /* from 1 */
    size_t skipped;     /* lines that were left out just before it */
    char *text;    /* valid UTF-8 with no control character; a long line is cut to 200 columns */
    GArray *marks; /* of Mark, from left to right */
} MarkedLine;

/*
 * At most that many of the first unmodified run's lines, in order. Lines with marks are kept first,
 * then those with numbers that depend on the GPU, and of a long table its first and last rows.
 */
GArray *marks_find(const Baseline *baseline, const Judgement *judgement, size_t most_lines);

/*
 * The same as text for a terminal, in about that many rows. Noise is red and timers are dim, or
 * without colour a row of ^ goes beneath the noise. "" if the program printed nothing.
 */
char *marks_render(const Baseline *baseline, const Judgement *judgement, size_t rows, bool colour);

#endif
