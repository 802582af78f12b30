/*
 * Where a function uses floats as integers or as exponents, as the math library does, which PTX has
 * inlined. Such an instruction would not lose accuracy in another format, but its meaning.
 */
#ifndef REPLAY_PTX_TRICKS_H
#define REPLAY_PTX_TRICKS_H

#include "replay/ptx/module.h"
#include "replay/rewrite/steps.h"

/* For each register of a function, the one Statement that sets it; NULL if several do. */
GHashTable *tricks_find_definitions(const GArray *statements);

/* Whether an operand is a literal, or a register that never holds anything else. */
bool tricks_constant(GHashTable *definitions, const char *operand, StepType type, uint64_t *bits);

/* Whether an operation adds about 1.5 * 2^23 to round, or scales by a power of two that is far. */
bool tricks_include(GHashTable *definitions, const Statement *statement, StepKind kind,
                    StepType type);

#endif
