/* One list of numbers from a user's file: .npy, a column of text or CSV, or a NIST StRD set. */
#ifndef INPUT_SERIES_H
#define INPUT_SERIES_H

#include "input/numbers.h"

typedef struct {
    Numbers *numbers; /* at least one */
    char *column;     /* its name, or NULL */
    char *origin;     /* where in the file they were, for people: "column 2 'mass', lines 2 to 9" */
    char hash[17];    /* of the values, so that a messy file and its clean form agree */
} Series;

typedef enum {
    HINT_NONE, /* the file must show which */
    HINT_YES,
    HINT_NO,
} Hint;

/* What the user says of a file that could be read in more than one way. Zeros say nothing. */
typedef struct {
    const char *column; /* a name in the header, or a number from 1 */
    Hint header;        /* whether the table has one */
    Hint comments;      /* whether # starts one */
    char decimal;       /* '.' or ',' */
    bool zeros_matter;  /* whether a header of "0", read as a value, would change the answer */
} SeriesOptions;

/*
 * Tells the kind of file by its content. `options` is NULL for a command that has none. A bad or
 * ambiguous file is FAULT_INPUT, with "PATH:LINE: reason", and leaves the series zeroed.
 */
bool series_read(Series *series, const char *path, const SeriesOptions *options, GError **error);

/* Safe on a zeroed series. */
void series_clear(Series *series);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

#endif
