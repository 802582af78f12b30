/* The table of operations: what each is in a kernel, and what it should give. */
#ifndef FORMATS_OPERATION_H
#define FORMATS_OPERATION_H

#include <mpfr.h>

#include "core/fault.h"

enum {
    OPERATION_MAX_ARITY = 3
};

typedef enum {
    DOMAIN_ANY,
    DOMAIN_POSITIVE,
    DOMAIN_LOGARITHM, /* the operand is the logarithm of a number that the format holds */
} OperandDomain;

typedef struct {
    const char *name;
    const char *expression; /* in x, y and z */
    int arity;
    OperandDomain domain;

    /* The correctly rounded result, and MPFR's ternary value. */
    int (*exact)(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding);

    /* Changes the last operand to where the most cancels, in the result or on the way to it. */
    void (*cancel)(const mpfr_ptr *operands);
} Operation;

extern const Operation operations[];
extern const size_t operation_count;

/* The error lists the choices. */
const Operation *operation_find(const char *name, GError **error);

#endif
