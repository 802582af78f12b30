/*
 * Functions that MPFR 4.1 lacks, or defines otherwise than C and CUDA do, composed of those that it
 * has. They work with spare bits, so the result is within one unit of its last place, and exact
 * wherever a format could hold it.
 */
#ifndef FORMATS_COMPOSED_H
#define FORMATS_COMPOSED_H

#include <mpfr.h>

typedef int Composed(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);

Composed composed_rcp;
Composed composed_rsqrt;
Composed composed_rcbrt;
Composed composed_logb;
Composed composed_lgamma;
Composed composed_sinpi;
Composed composed_cospi;
Composed composed_erfcx;
Composed composed_normcdf;
Composed composed_erfinv;
Composed composed_erfcinv;
Composed composed_normcdfinv;
Composed composed_j1;
Composed composed_i0;
Composed composed_i1;

int composed_rhypot(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding);

#endif
