/*
 * Where a function uses floats as integers or as exponents, as the math library does, which PTX has
 * inlined. Such an instruction would not lose accuracy in another format, but its meaning.
 */
#ifndef REWRITE_PTX_IDIOMS_H
#define REWRITE_PTX_IDIOMS_H

#include "rewrite/ptx/module.h"
#include "rewrite/steps.h"

/* That which ends an opcode, if it is f32 or f64. */
StepType idioms_type(const char *opcode);

/* For each register of a function, the one Statement that sets it; NULL if several do. */
GHashTable *idioms_find_definitions(const GArray *statements);

/* Whether an operand is a literal, or a register that never holds anything else. */
bool idioms_constant(GHashTable *definitions, const char *operand, StepType type, uint64_t *bits);

typedef enum {
    IDIOM_NONE,
    IDIOM_SCALE,        /* a product with a power of two that is far from 1 */
    IDIOM_MAGIC_NUMBER, /* a sum with about 1.5 * 2^23, which rounds to an integer; or with an
                           infinity */
} Idiom;

Idiom idioms_classify(GHashTable *definitions, const Statement *statement);

/* What an operand is, but for moves and a change of sign; and the one Statement that set that. */
const char *idioms_origin(GHashTable *definitions, const char *operand);
const Statement *idioms_maker(GHashTable *definitions, const char *operand);

/* Whether an opcode rounds up, down or toward zero. */
bool idioms_is_directed(const char *opcode);

/* Whether it is the mark of an inlined nextafter, whose step is one place of its own type. */
bool idioms_steps_to_neighbour(GHashTable *definitions, const Statement *statement);

/* Whether an operand is just what was read from memory. */
bool idioms_is_loaded(GHashTable *definitions, const char *operand);

#endif
