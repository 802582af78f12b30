/* MPFR's word on single results, and its polynomials for whole patches. */
#ifndef MICRO_MATH_TRUTH_H
#define MICRO_MATH_TRUTH_H

#include "micro/math/row.h"
#include "reference/judge.h"

/* For one thread. */
typedef struct {
    const MathRow *row;
    Judge judge;
    mpfr_t x;
    mpfr_t y;
    mpfr_t value;
} Oracle;

void oracle_init(Oracle *oracle, const MathRow *row);
void oracle_clear(Oracle *oracle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Oracle, oracle_clear)

/* Borrowed, until the oracle's next use. */
mpfr_srcptr oracle_truth(Oracle *oracle, Point point);

typedef struct {
    Point point;
    Sample sample;
    uint64_t steps;
    bool right;
    Kind fault; /* KIND_ULPS for none */
} Trial;

/* Leaves the truth in `oracle->judge.truth`. */
Trial oracle_judge(Oracle *oracle, Point point, uint64_t result);

/* Its size in one of the kinds: 1 or 0 for a fault. */
double trial_measure(const Trial *trial, const MathRow *row, Kind kind);

/*
 * Narrows a patch of one row until a cubic is within 2^-13 ulp of the function on it. False if that
 * leaves too few inputs to be worth it, as at a jump, or where sin's arguments are far apart.
 */
bool oracle_fit(Oracle *oracle, Patch *patch, Fit *fit);

#endif
