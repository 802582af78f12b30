/*
 * Dependent chains of an operation that stay finite and full-width however long they run, and the
 * check of where they end.
 */
#ifndef MICRO_OPS_CHAIN_H
#define MICRO_OPS_CHAIN_H

#include "micro/ops/row.h"
#include "reference/operands.h"

enum {
    CHAIN_SETS = 128, /* of operands, on a core of the host */
    CHAIN_MAX_PER_THREAD = 8,
};

typedef struct {
    const char *operation;
    const char *step; /* the next x, as kernel text in x and a */
    bool alternates;  /* odd steps take a second operand, which undoes the first */
    bool contracts;   /* it forgets its errors, where the others add them up */
    bool extra_add;   /* the step has an add that is not the operation, so it should cost least */
    bool native_only;

    /* Sets x, a and, if it alternates, b. Free exponents lie within `reach` of 0. */
    void (*draw)(const mpfr_ptr *values, const Format *format, long reach, Random *random);

    /* One step, at the precision of x. */
    void (*advance)(mpfr_ptr x, mpfr_srcptr a);
} Chain;

const Chain *chain_find(const Row *row);

/* Sets the x, a and b that chain number `chain` of an operand set starts from. */
void chain_draw(Operands *start, const Row *row, size_t set, int chain);

/*
 * Checks where a chain ended after `steps`. It must be finite and in range; and if `follow` holds,
 * where MPFR takes it: bit for bit if the method rounds correctly, else within its rounding errors.
 */
bool chain_check(const Row *row, size_t set, int chain, long steps, mpfr_srcptr end, bool follow,
                 GError **error);

#endif
