/* Operands that break arithmetic: long carries, ties, cancellation, and the edges of limbs and
 * range. */
#ifndef TESTS_SUPPORT_HARD_H
#define TESTS_SUPPORT_HARD_H

#include "reference/operands.h"

typedef void HardDraw(const mpfr_ptr *operands, const Format *format, Random *random);

/* A number of the format with a patterned significand, and floor(log2) in a range. */
void hard_number(mpfr_ptr value, const Format *format, Random *random, long low, long high);

/* Moves a value by a few units in one of its bits, or in none, and rounds it to the format. */
void hard_disturb(mpfr_ptr value, const Format *format, Random *random);

HardDraw hard_add;
HardDraw hard_sub;
HardDraw hard_mul;
HardDraw hard_fma;
HardDraw hard_div;
HardDraw hard_sqrt;
HardDraw hard_exp;
HardDraw hard_compare;
HardDraw hard_floor;
HardDraw hard_log;
HardDraw hard_angle;
HardDraw hard_atan;
HardDraw hard_pow;

#endif
