/*
 * What the integer rows compute, in words of `width` bits. The caller drops any bits above those.
 *
 * A carry cannot be kept across a loop's branch. So a step of a row that carries is a run of
 * LIMBS_RUN instructions, of which the first takes none in.
 */
#ifndef MICRO_INSTRUCTIONS_LIMBS_H
#define MICRO_INSTRUCTIONS_LIMBS_H

#include <stdint.h>

enum {
    LIMBS_RUN = 8
};

#define LIMBS_REST_OF_RUN(text) text text text text text text text

typedef uint64_t LimbsFunction(uint64_t x, uint64_t y, uint64_t z, int width);

LimbsFunction limbs_add;
LimbsFunction limbs_sub;
LimbsFunction limbs_mul_low;
LimbsFunction limbs_mul_high;
LimbsFunction limbs_mad_low;
LimbsFunction limbs_mad_high;

/* The product of the two halves of x, plus y. */
LimbsFunction limbs_mad_wide;

/* x + y, and then its carry plus y again. */
LimbsFunction limbs_add_carry_back;

/*
 * Runs of x + y, of x - y, of x * y + y by its low or its high word, and of x plus the product of
 * the low halves of x and y.
 */
LimbsFunction limbs_add_carrying;
LimbsFunction limbs_sub_borrowing;
LimbsFunction limbs_mad_low_carrying;
LimbsFunction limbs_mad_high_carrying;
LimbsFunction limbs_mad_wide_carrying;

#endif
