/* From a matrix's entries, in any order, to compressed rows. */
#ifndef INPUT_SPARSE_H
#define INPUT_SPARSE_H

#include "input/market.h"
#include "input/store.h"

typedef struct {
    int row; /* from 0, as is the column */
    int column;
    uint32_t line;
    uint32_t value; /* its index in the matrix's values as they were read */
    bool mirrored;  /* implied by symmetry, not written */
    bool negated;
} Entry;

/*
 * Completes a matrix that has its shape and its values as they were read. Refuses two entries for
 * one place. The caller clears the matrix after a failure.
 */
bool sparse_assemble(Sparse *matrix, const Source *source, const Entry *entries, size_t count,
                     GError **error);

#endif
