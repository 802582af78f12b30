/* What each function of a format promises, and how far a result is from that, by MPFR. */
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

/*
 * The error of a stored result, in the units of its bound: infinite if it is plain wrong, and 0
 * where nothing is promised. `result` gets its value. `truth` is scratch, of the format's own
 * precision if the function rounds correctly.
 */
double property_error(const Trial *trial, const mpfr_srcptr *operands, const guint8 *bytes,
                      mpfr_ptr result, mpfr_ptr truth);

#endif
