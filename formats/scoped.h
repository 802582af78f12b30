/* MPFR's and GMP's numbers as local variables, which are cleared when their scope ends. */
#ifndef FORMATS_SCOPED_H
#define FORMATS_SCOPED_H

#include <gmp.h>
#include <mpfr.h>

static inline void scoped_clear_mpfr(mpfr_t *number)
{
    mpfr_clear(*number);
}

static inline void scoped_clear_mpq(mpq_t *number)
{
    mpq_clear(*number);
}

/* Unlike MPFR_DECL_INIT, it takes a precision that is not a constant. */
#define SCOPED_MPFR(name, precision)                                                               \
    __attribute__((cleanup(scoped_clear_mpfr))) mpfr_t name;                                       \
    mpfr_init2(name, precision)

#define SCOPED_MPQ(name)                                                                           \
    __attribute__((cleanup(scoped_clear_mpq))) mpq_t name;                                         \
    mpq_init(name)

#endif
