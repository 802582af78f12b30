/*
 * The few operations that the solver is made of. Inlined, an mpN's take the CPU's compiler
 * seconds, so there the host sets CG_CALLS, and they are compiled once.
 */
#ifndef APPS_CG_ARITHMETIC_CUH
#define APPS_CG_ARITHMETIC_CUH

#include "formats/real.cuh"

#if CG_CALLS
#define CG_OPERATION FPMAP_NEVER_INLINE
#else
#define CG_OPERATION static FPMAP_MEMBER
#endif

template <typename Number> CG_OPERATION Number plus(const Number &x, const Number &y)
{
    return x + y;
}

template <typename Number> CG_OPERATION Number times(const Number &x, const Number &y)
{
    return x * y;
}

/* Divisors shrink with the residual, so the host names a division that takes any of them. */
CG_OPERATION accum quotient(const accum &x, const accum &y)
{
    return accum::wrap(CG_DIVIDE(x.value, y.value));
}

template <typename To> struct Convert {
    static FPMAP_MEMBER To from(const To &same)
    {
        return same;
    }
    template <typename Other> static FPMAP_MEMBER To from(const Other &other)
    {
        return To::from(other);
    }
};

/* A term of a dot product or of a row's sum. */
static FPMAP_MEMBER accum product(const real &x, const real &y)
{
    return times(Convert<accum>::from(x), Convert<accum>::from(y));
}

#endif
