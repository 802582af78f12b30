/* What an operation in a binary format must give, by MPFR, and operands that make it hard. */
#ifndef TESTS_SUPPORT_ROUNDING_H
#define TESTS_SUPPORT_ROUNDING_H

#include <mpfr.h>

#include "core/random.h"
#include "rewrite/rounding.h"

/* For STEP_ADD to STEP_SQRT; any other kind rounds the first operand. */
double oracle_round(Binary format, StepKind kind, const double operands[3], mpfr_rnd_t direction);

/* Where the exact result lies between the numbers below and above it, from 0 to 1. */
double oracle_share(Binary format, StepKind kind, const double operands[3]);

/* Numbers of the format: zeros, subnormals, extremes, NaNs, and those that cancel or tie. */
void oracle_operands(Random *random, Binary format, StepKind kind, double operands[3]);

/* The same bits, or both NaN. */
bool oracle_same(double first, double second);

#endif
