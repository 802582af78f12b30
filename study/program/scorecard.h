/*
 * Holds values to a tolerance when they may be rounded in print, jitter from run to run, or come
 * from an emulation. Printed numbers and arrays alike are judged here, and the reasons are worded.
 */
#ifndef STUDY_PROGRAM_SCORECARD_H
#define STUDY_PROGRAM_SCORECARD_H

#include <math.h>
#include <stdint.h>

#include "input/source_file.h"
#include "study/program/judgement.h"

/* A value has moved beyond doubt when it has moved this many times its jitter. */
#define FAR_BEYOND_JITTER 16

/* A value's error is taken to be up to this many times the largest that a few samples show. */
#define SAMPLING_ALLOWANCE 2

typedef enum {
    VALUE_REAL,
    VALUE_INTEGER,
    VALUE_INTEGER_OR_ROUNDED, /* six digits, which is how %g prints 123456.7 */
    VALUE_MAYBE_TIMER,
} ValueKind;

/* One value of the first unmodified run, and what the sample that moved it most has for it. */
typedef struct {
    long double reference;
    long double value;
    ValueKind kind;
    bool depends;         /* it is known to depend on the GPU's arithmetic */
    bool may_be_clock;    /* it jitters and moves as a timer would */
    double rounding;      /* how far printing can have changed their difference */
    double resolution;    /* the least relative error that its digits or its type can show */
    double jitter;        /* between unmodified runs; infinite if they have nothing in common */
    double nearby_jitter; /* as much or more: see jitter_pool_at */
    double scale;         /* the largest value of its array or column */
    size_t index;
    uint64_t copy;       /* of a device array: its sequence number */
    Span reference_text; /* if it was printed */
    Span value_text;
} ValuePair;

/* Infinite if just one is a NaN, or they are other infinities. */
static inline long double distance_between(long double a, long double b)
{
    const long double difference = a > b ? a - b : b - a;
    return difference >= 0 ? difference : a == b || (a != a && b != b) ? 0 : (long double)INFINITY;
}

/* The largest value and jitter of an array or a column. Start from zeros. */
typedef struct {
    double scale;
    double absolute;
    double relative;
} JitterPool;

void jitter_pool_add(JitterPool *pool, double value, double jitter);

/*
 * Two or three runs understate the jitter of some of many values by far. So a value is allowed the
 * pool's largest absolute or relative jitter, whichever is less for it.
 */
double jitter_pool_at(const JitterPool *pool, double value, double jitter);

/* From the gravest down. The first three are "not met", and the last is "met". */
typedef enum {
    FINDING_NOT_FINITE,
    FINDING_INTEGER,
    FINDING_MISS,
    FINDING_UNSTEADY,
    FINDING_JITTER,
    FINDING_MAYBE_TIMER,
    FINDING_MAYBE_ROUNDED,
    FINDING_MARGIN,
    FINDING_FEW_DIGITS,
    FINDING_AGREES,
} Finding;

enum {
    SCORECARD_MOST_BITS = 64
};

/* Of the values of one output. */
typedef struct {
    const Criteria *criteria;
    size_t count;
    Finding finding;    /* the gravest... */
    size_t occurrences; /* ...how many values have it... */
    ValuePair witness;  /* ...and the worst of those */
    double witness_error;
    ValuePair worst; /* of all */
    double error;
    double steady_error; /* of the finite real values that jitter does not account for */
    double largest_difference;
    double largest_spread; /* of a difference or a jitter */
    double scale;
    double atol_needed;
    double least_bits;
    double least_digits; /* that are left unmarked; set by the caller, for printed numbers alone */
    guint32 with_bits[SCORECARD_MOST_BITS + 1]; /* how many values have each whole number of them */
    bool has_noise;    /* a digit or bit that is shown is not significant */
    bool has_evidence; /* a value depends on the GPU */
    bool is_unsteady;
} Scorecard;

Scorecard scorecard_new(const Criteria *criteria);
void scorecard_add(Scorecard *card, const ValuePair *pair);
void scorecard_merge(Scorecard *card, const Scorecard *other);
Verdict scorecard_verdict(const Scorecard *card);

/* What is allowed of a value with that reference. */
double tolerance_allows(const Tolerance *tolerance, double reference, double scale);

#endif
