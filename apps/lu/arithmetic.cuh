/* The few operations that the dense solve is made of. */
#ifndef FPMAP_LU_ARITHMETIC_CUH
#define FPMAP_LU_ARITHMETIC_CUH

#include "formats/real.cuh"

/*
 * The CPU's compiler would spend seconds on inlining mpN's arithmetic at every use, and gain
 * nothing, so there it is called.
 */
template <typename Number, bool called = LU_SERIAL && (sizeof(Number) > 16)> struct Arithmetic {
    static FPMAP_MEMBER void add(Number &total, const Number &more)
    {
        total += more;
    }
    static FPMAP_MEMBER void take_product(Number &total, const Number &x, const Number &y)
    {
        total -= x * y;
    }
    static FPMAP_MEMBER void divide(Number &value, const Number &divisor)
    {
        value /= divisor;
    }
};

#if LU_SERIAL
template <typename Number> struct Arithmetic<Number, true> {
    static __attribute__((noinline)) void add(Number &total, const Number &more)
    {
        total += more;
    }
    static __attribute__((noinline)) void take_product(Number &total, const Number &x,
                                                       const Number &y)
    {
        add(total, -(x * y));
    }
    static __attribute__((noinline)) void divide(Number &value, const Number &divisor)
    {
        value /= divisor;
    }
};
#endif

typedef Arithmetic<real> Real;
typedef Arithmetic<accum> Accum;

#endif
