/* The table of math functions, and their true values. */
#ifndef FORMATS_FUNCTION_H
#define FORMATS_FUNCTION_H

#include "formats/encoding.h"
#include "formats/range.h"

typedef enum {
    FUNCTION_JUMPS = 1,   /* it is not smooth, and a few instructions give it exactly */
    FUNCTION_BASIC = 2,   /* IEEE 754 requires it to be correctly rounded */
    FUNCTION_COSTLY = 4,  /* MPFR takes ten times as long over it as over exp, or more */
    FUNCTION_CANCELS = 8, /* near its zeros, libraries keep only its absolute error small */
} FunctionFlag;

typedef struct {
    const char *name; /* NULL ends the table */
    int arity;
    Range usual[2]; /* of its arguments in ordinary use */
    unsigned flags;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} Function;

extern const Function functions[];

/* NULL if there is none. */
const Function *function_find(const char *name);

/* Adds the names, which are constant strings. */
void function_list_names(GPtrArray *names);

/* Whether its value depends on the format, as nextafter's does. */
bool function_needs_format(const Function *function);

/*
 * Rounds toward zero, and returns MPFR's ternary value. A function that MPFR lacks is composed of
 * some that it has, and may then be wrong in the last bit.
 */
int function_exact(const Function *function, const Format *format, mpfr_ptr truth, mpfr_srcptr x,
                   mpfr_srcptr y);

#endif
