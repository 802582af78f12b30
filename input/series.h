/* One list of numbers from a user's file: .npy, a column of text or CSV, or a NIST StRD set. */
#ifndef INPUT_SERIES_H
#define INPUT_SERIES_H

#include "input/numbers.h"

typedef struct {
    Numbers *numbers; /* at least one */
    char *column;     /* its name, or NULL */
    char hash[17];    /* of the values, so that a messy file and its clean form agree */
} Series;

/*
 * Tells the kind of file by its content. `column` is NULL, a name in the header, or a number from
 * 1. A bad file is FAULT_INPUT, with "PATH:LINE: reason", and leaves the series zeroed.
 */
bool series_read(Series *series, const char *path, const char *column, GError **error);

/* Safe on a zeroed series. */
void series_clear(Series *series);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

#endif
