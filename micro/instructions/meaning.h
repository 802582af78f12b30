/* What instructions compute, whoever's they are, and the operands that suit each. */
#ifndef MICRO_INSTRUCTIONS_MEANING_H
#define MICRO_INSTRUCTIONS_MEANING_H

#include <stdint.h>

#include <mpfr.h>

#include "core/fault.h"
#include "micro/instructions/set.h"

/* Of floor(log2). */
typedef struct {
    int low;
    int high;
} OperandRange;

typedef enum {
    UNDO_NONE, /* odd steps take y as well */
    UNDO_NEGATE,
    UNDO_INVERT,
} Undo;

enum {
    EXTREME_X = 1,
    EXTREME_Y = 2,
};

typedef struct {
    const char *name;
    const char *family; /* what --only knows it by, if not by its name */
    Feed feed;

    /* One of these gives the truth. The last is for integers, in a word of `width` bits. */
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*ternary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    uint64_t (*integer)(uint64_t x, uint64_t y, uint64_t z, int width);
    int integer_arity;

    /* A timed chain starts from positive numbers in these ranges, and stays normal for good. */
    OperandRange x;
    OperandRange y;
    Undo undo;
    bool reaches_zero;
    bool even_y; /* x is multiplied by y + 1, and would gather zeros if that were even */

    /* Which of them a slow path moves to the ends of the range, and whether also to normal ones. */
    int extreme;
    bool at_both_ends;

    /* Error is measured here, away from where an approximation's relative error has no bound. */
    OperandRange judged;
    bool positive;
    bool selects; /* its result is an operand, untouched, which says nothing of subnormals */
} Meaning;

/* Every name in the tables of instructions is there. */
const Meaning *meaning_find(const char *name);

int meaning_arity(const Meaning *meaning);

/* The truth, toward zero, and MPFR's ternary value. */
int meaning_apply(const Meaning *meaning, mpfr_ptr result, const mpfr_srcptr *operands);

#endif
