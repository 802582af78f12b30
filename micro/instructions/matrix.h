/*
 * The arithmetic of a tensor core, found by experiment: its error, how many bits of an operand it
 * uses, how many its sum keeps, and how it rounds each.
 */
#ifndef MICRO_INSTRUCTIONS_MATRIX_H
#define MICRO_INSTRUCTIONS_MATRIX_H

#include "core/record.h"
#include "micro/instructions/type.h"

enum {
    MATRIX_MAX_DEPTH = 32
};

/* c + a[0] b[0] + a[1] b[1] + ..., which every element of one matrix product is made to be. */
typedef struct {
    double a[MATRIX_MAX_DEPTH];
    double b[MATRIX_MAX_DEPTH];
    double c;
    double result;
} Dot;

typedef struct {
    const Format *factor;
    const Format *sum;
    int depth;
    uint64_t seed;

    /* Sets the result of each Dot of an array. */
    bool (*compute)(const void *data, GArray *dots, GError **error);
    const void *data;
} TensorCore;

bool matrix_examine(const TensorCore *core, json_t *record, GError **error);

#endif
