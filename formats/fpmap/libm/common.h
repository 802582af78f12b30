/*
 * The rest of C's math library, for every format. The headers here that are named after a format
 * are the ones to include; docs/formats.md lists the functions and their bounds.
 *
 * This one has what does not depend on the format.
 */
#ifndef FPMAP_LIBM_COMMON_H
#define FPMAP_LIBM_COMMON_H

#include "../target.h"

/* The functions that every format computes in another: f32, or its working type. */
/* clang-format off */
#define LIBM_UNARY_FUNCTIONS(each)                                                                 \
    each(exp2) each(exp10) each(expm1) each(log2) each(log10) each(log1p) each(cbrt) each(asin)    \
    each(acos) each(sinh) each(cosh) each(tanh) each(asinh) each(acosh) each(atanh) each(sinpi)    \
    each(cospi) each(erf) each(erfc) each(tgamma) each(lgamma) each(trunc) each(rint)
/* clang-format on */

/* What WORK(exponent) gives for zero, and negated, for an infinity or NaN. */
#define LIBM_EXPONENT_OF_ZERO (-0x7fff0000)

/*
 * Each begins the definition of a function of the working type that is compiled once and really
 * called. Its operands travel by address, for the reason that mp/core.h gives.
 */
#define WORK_UNARY(name, x)                                                                        \
    FPMAP_INLINE WORK_T WORK(name##_body)(WORK_T x);                                               \
    FPMAP_NEVER_INLINE WORK_T WORK(name##_at)(const WORK_T *x)                                     \
    {                                                                                              \
        return WORK(name##_body)(*x);                                                              \
    }                                                                                              \
    FPMAP_INLINE WORK_T WORK(name)(WORK_T x)                                                       \
    {                                                                                              \
        return WORK(name##_at)(&x);                                                                \
    }                                                                                              \
    FPMAP_INLINE WORK_T WORK(name##_body)(WORK_T x)

#define WORK_BINARY(name, x, Second, y)                                                            \
    FPMAP_INLINE WORK_T WORK(name##_body)(WORK_T x, Second y);                                     \
    FPMAP_NEVER_INLINE WORK_T WORK(name##_at)(const WORK_T *x, Second const *y)                    \
    {                                                                                              \
        return WORK(name##_body)(*x, *y);                                                          \
    }                                                                                              \
    FPMAP_INLINE WORK_T WORK(name)(WORK_T x, Second y)                                             \
    {                                                                                              \
        return WORK(name##_at)(&x, &y);                                                            \
    }                                                                                              \
    FPMAP_INLINE WORK_T WORK(name##_body)(WORK_T x, Second y)

#endif
