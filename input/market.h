/* A sparse matrix from a Matrix Market file. */
#ifndef INPUT_MARKET_H
#define INPUT_MARKET_H

#include "input/numbers.h"

/* Compressed sparse rows, with both triangles of a symmetric or skew-symmetric file. */
typedef struct {
    int rows;
    int columns;
    size_t count;    /* of entries; at least 1, and it fits in an int */
    int *starts;     /* rows + 1: row r has the entries from starts[r] up to starts[r + 1] */
    int *indices;    /* each entry's column, from 0, ascending within a row */
    Numbers *values; /* in the same order */
    bool symmetric;  /* by its values, exactly, whatever the banner says */
    /* If it is square but not symmetric, an entry whose mirror differs, from 1; otherwise 0. */
    int odd_row;
    int odd_column;
    size_t odd_line;
    char hash[17]; /* of the shape and the entries, however the file spells or orders them */
} Sparse;

/*
 * A pattern file's entries are 1, and an array file's zeros are dropped. A bad file is FAULT_INPUT,
 * with "PATH:LINE: reason", and leaves the matrix zeroed.
 */
bool market_read(Sparse *matrix, const char *path, GError **error);

/* Safe on a zeroed matrix. */
void market_clear(Sparse *matrix);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sparse, market_clear)

#endif
