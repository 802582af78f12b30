/*
 * The exact sum's fixed-point number: signed 64-bit counters, each worth 2^32 times the one before,
 * from f64's smallest number up. Kernels include this too.
 */
#ifndef COMPOSITE_DIGITS_H
#define COMPOSITE_DIGITS_H

enum {
    DIGITS_LEAST_EXPONENT = -1074,
    DIGITS_COUNT = 67,
    DIGITS_NOT_FINITE = DIGITS_COUNT, /* counts infinities and NaNs */
    DIGITS_COUNTERS,
};

#endif
