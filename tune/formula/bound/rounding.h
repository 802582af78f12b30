/* The error part of a step: what its operands' errors bring, and what its own rounding adds. */
#ifndef TUNE_FORMULA_BOUND_ROUNDING_H
#define TUNE_FORMULA_BOUND_ROUNDING_H

#include "device/device.h"
#include "tune/formula/axis.h"
#include "tune/formula/bound/step.h"

/* How a device computes. */
typedef struct {
    const Format *format;
    bool flushes;      /* subnormal numbers to zero */
    bool approximates; /* division, roots and functions, as under fast math */
    bool contracts;    /* a product and a sum into an fma, where the compiler likes */
} Arithmetic;

Arithmetic arithmetic_of(const Format *format, CompileModes modes, const DeviceInfo *device);

/* In each, NULL stands for exact arithmetic. `stored` is the constant as the format holds it. */
void rounding_of_constant(const Arithmetic *arithmetic, Step *step, mpfr_srcptr stored);
void rounding_of_input(const Arithmetic *arithmetic, Step *step, const Axis *axis, Range range);
void rounding_of_call(const Arithmetic *arithmetic, Step *step, const Size *slopes, bool is_strict);

/* Narrows each of a step's error bounds and its computed interval by the others. */
void rounding_tighten(Step *step);

#endif
