/* The sums of one particle, from MPFR with 64 bits more than the kernel's accumulator. */
#ifndef APPS_PARTICLES_TRUTH_H
#define APPS_PARTICLES_TRUTH_H

#include "apps/particles/lattice.h"

typedef struct {
    mpfr_t sum;

    /* A pair within rounding of the cutoff may fall on either side, which makes the sum a range. */
    mpfr_t least;
    mpfr_t most;

    double term_sizes; /* the sum of the terms' sizes, which bounds every partial sum */
} TrueSum;

typedef struct {
    TrueSum outputs[LAW_MAX_OUTPUTS];
    double sensitivity; /* about the most that errors of one part in 1 in each pair could add to */
    int cutoff_pairs;   /* how many were within rounding of it */
} Truth;

/* At the inputs as the format holds them if `rounded`, and else as they were drawn. */
void truth_init(Truth *truth, const Lattice *lattice, size_t particle, bool rounded);
void truth_clear(Truth *truth);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Truth, truth_clear)

#endif
