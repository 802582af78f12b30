/*
 * Holding results to a tolerance, value by value.
 *
 * A value passes if |result - reference| <= absolute + relative * |reference|, which is the test
 * of numpy.testing.assert_allclose. A NaN or an infinity passes only where the reference has the
 * same. An integer passes only if it is equal.
 */
#ifndef REFERENCE_TOLERANCE_H
#define REFERENCE_TOLERANCE_H

#include <mpfr.h>

#include "core/record.h"
#include "core/text.h"

/* The smallest --tolerance and --atol. */
#define TOLERANCE_LEAST 1e-300

typedef struct {
    double relative; /* --tolerance */
    double absolute; /* --atol */

    /*
     * --norm: an array's largest reference value stands in for each value's own, and of an array of
     * integers a share of `relative` may differ.
     */
    bool normwise;
} Tolerance;

bool tolerance_is_given(const Tolerance *tolerance);

/* As the fields `tolerance`, `atol` and `norm` of a record, or of a run's options. */
void tolerance_record(const Tolerance *tolerance, json_t *record);
Tolerance tolerance_of(const json_t *record);

typedef struct {
    char text[64];
} ToleranceText;

/* What follows "within": "1e-06", "0.001 absolute", "1e-06 + 1e-09 absolute", "1e-06 normwise". */
ToleranceText tolerance_text(const Tolerance *tolerance);

/* One value, kept to be shown to the user. */
typedef struct {
    size_t index;
    long double result;
    long double reference;
    long double error; /* as deviation_error has it */
} Witness;

/*
 * How far one array is from its reference. Start from `(Deviation){tolerance}`; a tolerance of all
 * zeros still gives the errors. Sizes are long doubles, which have the range for mp4096's errors.
 */
typedef struct {
    Tolerance tolerance;
    size_t count;
    size_t misses;     /* values outside the tolerance, each judged by its own reference */
    size_t not_finite; /* misses where the result or the reference is a NaN or an infinity */
    bool integers;

    long double largest_difference;
    long double largest_reference;
    long double largest_error;  /* relative */
    long double largest_excess; /* of a difference over relative * |reference| */
    Witness worst_miss;

    /* For an array that is updated in place: see deviation_add_update. */
    size_t updates;
    size_t lost_updates;
    long double movement; /* the sum of the updates' sizes */
    long double lost_movement;
    long double largest_lost_update;
} Deviation;

void deviation_add(Deviation *deviation, size_t index, long double result, long double reference);

/* The same, for numbers that a long double cannot hold. */
void deviation_add_mpfr(Deviation *deviation, size_t index, mpfr_srcptr result,
                        mpfr_srcptr reference);

/* A long double holds every 64-bit integer. */
void deviation_add_integer(Deviation *deviation, size_t index, long double result,
                           long double reference);

/*
 * For an element that was not 0 before the run, and that the reference changed by `update`. The
 * update is `lost` if the result is still the old value, as the format under test stores it.
 * Updates no larger than the absolute tolerance are not counted.
 */
void deviation_add_update(Deviation *deviation, long double update, bool lost);

/* Takes in another's, as if its values had been added to this. */
void deviation_merge(Deviation *deviation, const Deviation *other);

/*
 * Whether the format is too coarse for the updates. Each value may then be as accurate as the
 * format allows, while a program that repeats the step goes nowhere.
 */
bool deviation_stagnates(const Deviation *deviation);

bool deviation_is_within(const Deviation *deviation);

/*
 * The error that the relative tolerance is held against: the largest of the values' differences,
 * each over |reference| + absolute / relative; or the share of the integers that differ. With
 * --norm, or --atol alone, it is the normwise error. It may be infinite.
 */
long double deviation_error(const Deviation *deviation);

/* A miss is worse than a pass, and then stagnation than an error, and then the larger error. */
bool deviation_is_worse(const Deviation *deviation, const Deviation *other);

/* The --atol that would pass, rounded up to two digits; 0 if it passes, and infinite if none would.
 */
double deviation_atol_needed(const Deviation *deviation);

/*
 * Sets `values`, `abs_error` and `norm_error`; `bits`, `rel_error` and `error_free` for a format of
 * that width, unless a value is not finite; `outcome` and `lost_updates` where they apply; and
 * with a tolerance, `misses` and `atol_needed`.
 */
void deviation_record(const Deviation *deviation, int width, json_t *record);

/* Why the array of that name is not within: "220 of the 256 values of y miss; y[3] is 0, not
 * 5e-09". */
char *deviation_explain(const Deviation *deviation, const char *name);

#endif
