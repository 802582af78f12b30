/*
 * dd: double-double, an unevaluated sum of two doubles. It has 106 bits from 2^-969 up to 2^1024.
 * See pair/pair.h.
 */
#ifndef FPMAP_DD_H
#define FPMAP_DD_H

#include "f64.h"
#include "quadrant.h"

typedef struct __attribute__((aligned(16))) {
    double hi;
    double lo;
} dd_t;

#include "pair/dd_constants.h"

#define PAIR(name) dd_##name
#define PAIR_CONSTANT(name) DD_##name
#define WORD(name) f64_##name
#define WORD_BITS 53
#define WORD_MAX_EXPONENT 1023
#include "pair/pair.h"

#endif
