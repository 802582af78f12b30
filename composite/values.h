/* A list of numbers as a format holds them, with their exact sum and sum of squares. */
#ifndef COMPOSITE_VALUES_H
#define COMPOSITE_VALUES_H

#include "composite/reduction.h"

typedef struct {
    guint8 *bytes;
    bool finite; /* if not, the sums mean nothing */
    mpq_t sum;
    mpq_t squares;
} Values;

/*
 * The job's series; or without one, seeded numbers from 256 to 258. They belong to this module, and
 * last until it is asked for others, since a format's methods come one after another.
 */
const Values *values_of(const ReductionJob *job, GError **error);

/* From a count of at least 2. */
void values_variance(mpq_ptr variance, mpq_srcptr sum, mpq_srcptr squares, size_t count);

#endif
