/* Macros that emit steps, so that a way of rounding reads like its formula. */
#ifndef REWRITE_EMIT_H
#define REWRITE_EMIT_H

#include <math.h>

#include "rewrite/steps.h"

/* Each uses the `steps` in scope. */
#define ADD(a, b) steps_apply(steps, STEP_ADD, a, b, 0)
#define SUBTRACT(a, b) steps_apply(steps, STEP_SUBTRACT, a, b, 0)
#define MULTIPLY(a, b) steps_apply(steps, STEP_MULTIPLY, a, b, 0)
#define DIVIDE(a, b) steps_apply(steps, STEP_DIVIDE, a, b, 0)
#define FMA(a, b, c) steps_apply(steps, STEP_FMA, a, b, c)
#define SQRT(a) steps_apply(steps, STEP_SQRT, a, 0, 0)
#define NEGATE(a) steps_apply(steps, STEP_NEGATE, a, 0, 0)
#define ABSOLUTE(a) steps_apply(steps, STEP_ABSOLUTE, a, 0, 0)
#define FLOOR(a) steps_apply(steps, STEP_FLOOR, a, 0, 0)
#define RINT(a) steps_apply(steps, STEP_RINT, a, 0, 0)
#define MAXIMUM(a, b) steps_apply(steps, STEP_MAXIMUM, a, b, 0)
#define MINIMUM(a, b) steps_apply(steps, STEP_MINIMUM, a, b, 0)
#define AND(a, b) steps_apply(steps, STEP_AND, a, b, 0)
#define OR(a, b) steps_apply(steps, STEP_OR, a, b, 0)
#define XOR(a, b) steps_apply(steps, STEP_XOR, a, b, 0)
#define NOT(a) XOR(a, steps_word(steps, STEP_BOOL, 1))
#define SHIFT_LEFT(a, b) steps_apply(steps, STEP_SHIFT_LEFT, a, b, 0)
#define SHIFT_RIGHT(a, b) steps_apply(steps, STEP_SHIFT_RIGHT, a, b, 0)
#define LESS(a, b) steps_apply(steps, STEP_LESS, a, b, 0)
#define EQUAL(a, b) steps_apply(steps, STEP_EQUAL, a, b, 0)
#define SELECT(a, b, c) steps_apply(steps, STEP_SELECT, a, b, c)
#define CONVERT(type, a) steps_convert(steps, type, a)
#define BITS(a) steps_bits(steps, a)

#define U32(bits) steps_word(steps, STEP_U32, bits)
#define U64(bits) steps_word(steps, STEP_U64, bits)
#define F32(value) steps_number(steps, STEP_F32, value)
#define F64(value) steps_number(steps, STEP_F64, value)

/* A constant of the type of `a`, which is read twice by those that follow. */
#define LIKE(a, value) steps_number(steps, steps_at(steps, a)->type, value)
#define IS_FINITE(a) LESS(ABSOLUTE(a), LIKE(a, HUGE_VAL))
#define FINITE_OR_ZERO(a) SELECT(IS_FINITE(a), a, LIKE(a, 0))

#define CONTROL(word) steps_add(steps, (Step){STEP_CONTROL, STEP_U32, .immediate = (word)})
#define SET_FLAG(word, a)                                                                          \
    steps_add(steps, (Step){STEP_SET_FLAG, .operands = {a}, .immediate = (word)})
#define LOAD(slot, type) steps_add(steps, (Step){STEP_LOAD, type, .immediate = (slot)})
#define STORE(slot, a) steps_add(steps, (Step){STEP_STORE, .operands = {a}, .immediate = (slot)})

#define DOUBLE_SIGN UINT64_C(0x8000000000000000)
#define DOUBLE_EXPONENT UINT64_C(0x7ff0000000000000)

#endif
