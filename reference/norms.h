/* The normwise error of an array: its largest difference from the truth, over the truth's largest
 * size. */
#ifndef REFERENCE_NORMS_H
#define REFERENCE_NORMS_H

#include "core/record.h"
#include "formats/encoding.h"

typedef struct {
    mpfr_t difference;
    mpfr_t size;
    bool overflow; /* some result, or its true value, was infinite or NaN */
} Norms;

void norms_init(Norms *norms);
void norms_clear(Norms *norms);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Norms, norms_clear)

void norms_add(Norms *norms, mpfr_srcptr result, mpfr_srcptr truth);

/* Takes in another's, as if its results had been added to this. */
void norms_merge(Norms *norms, const Norms *other);

/* log2 of that error, over the results that are finite. */
double norms_log2_error(const Norms *norms);

/* -log2 of that error: 0 at the least, and infinite if there is none. */
double norms_bits(const Norms *norms);

/* Sets `bits`, `rel_error` and `error_free`; or for an overflow, `outcome` and no figure. */
void norms_record(const Norms *norms, const Format *format, json_t *record);

#endif
