/*
 * What each function of a format promises, and the trial that holds it to that: every combination
 * of special values, and then seeded hard operands, against MPFR.
 */
#ifndef TESTS_SUPPORT_PROPERTY_H
#define TESTS_SUPPORT_PROPERTY_H

#include "tests/support/hard.h"

typedef struct {
    const char *name;
    int arity;
    void (*mpfr)(void); /* of that arity */
    HardDraw *draw;

    /* The bound for each Encoding: ulps, or for a pair u^2. 0 if it has no such function. */
    double bound[3];
    bool pair_lacks_specials;
} Property;

extern const Property properties[];

/* Gives `count` results. `operands` holds all the x, then all the y, then all the z. */
typedef void Evaluate(const void *data, void *results, const void *operands, size_t count);

typedef struct {
    const Property *property;
    Format format;
    bool flush_to_zero;
    bool finite_only; /* special values, and the signs of zeros, are not judged */
    int effort;       /* scales the number of operands, unless $FPMAP_TEST_OPERANDS gives it */
    Evaluate *evaluate;
    const void *data;
} Trial;

/* Adds a cmocka test, named after the format, the function and `label`, to an array of them. */
void property_add_test(GArray *tests, const Trial *trial, const char *label);

/* Runs the tests whose names match $FPMAP_TEST_FILTER, a glob, and returns an exit status. */
int property_run_tests(GArray *tests);

#endif
