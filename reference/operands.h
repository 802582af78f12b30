/* The operands that an operation's error is measured on. */
#ifndef REFERENCE_OPERANDS_H
#define REFERENCE_OPERANDS_H

#include "core/random.h"
#include "formats/encoding.h"
#include "formats/operation.h"

typedef enum {
    OPERANDS_RANDOM,     /* full significands, random signs and moderate exponents */
    OPERANDS_CANCELLING, /* those, moved next to where the operation cancels */
    OPERANDS_WIDE,       /* exponents over the whole range, subnormals included */
    OPERANDS_SPECIAL,    /* every combination of zeros, ones, extremes, infinities and NaN */
    OPERANDS_CLASS_COUNT,
} OperandClass;

extern const char *const operand_class_names[OPERANDS_CLASS_COUNT];

/* Operands held at the format's working precision. It points into itself: do not copy it. */
typedef struct {
    mpfr_t storage[OPERATION_MAX_ARITY];
    mpfr_ptr value[OPERATION_MAX_ARITY];
    mpfr_srcptr view[OPERATION_MAX_ARITY];
} Operands;

void operands_init(Operands *operands, const Format *format);
void operands_clear(Operands *operands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operands, operands_clear)

/* How many sets a class has, if `wanted` are asked for. The special ones are a fixed list. */
size_t operands_count(const Operation *operation, OperandClass kind, size_t wanted);

/* Set number `index` of a kind, which depends on the seed and nothing else. */
void operands_draw(Operands *operands, const Format *format, const Operation *operation,
                   OperandClass kind, uint64_t seed, size_t index);

/* A positive number of the format with a full random significand, and floor(log2) in a range. */
void operands_draw_positive(mpfr_ptr value, const Format *format, Random *random, long low,
                            long high);

/* The same with a random sign. */
void operands_draw_signed(mpfr_ptr value, const Format *format, Random *random, long low,
                          long high);

#endif
