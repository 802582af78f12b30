/*
 * ff: float-float, an unevaluated sum of two floats. It has 48 bits from 2^-102 up to 2^128, and
 * uses f32 instructions alone, since it exists for cards with weak f64. See pair/pair.h.
 */
#ifndef FPMAP_FF_H
#define FPMAP_FF_H

#include "f32.h"
#include "f64.h"
#include "quadrant.h"

typedef struct __attribute__((aligned(8))) {
    float hi;
    float lo;
} ff_t;

#include "pair/ff_constants.h"

#define PAIR(name) ff_##name
#define PAIR_CONSTANT(name) FF_##name
#define WORD(name) f32_##name
#define WORD_BITS 24
#define WORD_MAX_EXPONENT 127
#include "pair/pair.h"

#endif
