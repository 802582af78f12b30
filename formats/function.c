#include "formats/function.h"

#include <math.h>
#include <string.h>

#include "formats/composed.h"

#define UNARY(name, exact, low, high, flags)                                                       \
    {                                                                                              \
        name, 1, {{low, high}}, flags, .unary = exact                                              \
    }
#define BINARY(name, exact, low, high, y_low, y_high, flags)                                       \
    {                                                                                              \
        name, 2, {{low, high}, {y_low, y_high}}, flags, .binary = exact                            \
    }

const Function functions[] = {
    UNARY("exp", mpfr_exp, -10, 10, 0),
    UNARY("exp2", mpfr_exp2, -10, 10, 0),
    UNARY("exp10", mpfr_exp10, -4, 4, 0),
    UNARY("expm1", mpfr_expm1, -10, 10, 0),
    UNARY("log", mpfr_log, 0.01, 100, 0),
    UNARY("log2", mpfr_log2, 0.01, 100, 0),
    UNARY("log10", mpfr_log10, 0.01, 100, 0),
    UNARY("log1p", mpfr_log1p, -0.9, 10, 0),
    BINARY("pow", mpfr_pow, 0.1, 10, -4, 4, 0),

    UNARY("sqrt", mpfr_sqrt, 0.01, 100, FUNCTION_BASIC),
    UNARY("rsqrt", composed_rsqrt, 0.01, 100, 0),
    UNARY("cbrt", mpfr_cbrt, -100, 100, 0),
    UNARY("rcbrt", composed_rcbrt, 0.01, 100, 0),
    BINARY("hypot", mpfr_hypot, -10, 10, -10, 10, 0),
    BINARY("rhypot", composed_rhypot, -10, 10, -10, 10, 0),
    UNARY("rcp", composed_rcp, 0.01, 100, FUNCTION_BASIC),
    BINARY("div", mpfr_div, -10, 10, 0.1, 10, FUNCTION_BASIC),

    UNARY("sin", mpfr_sin, -10, 10, 0),
    UNARY("cos", mpfr_cos, -10, 10, 0),
    UNARY("tan", mpfr_tan, -10, 10, 0),
    UNARY("sinpi", composed_sinpi, -10, 10, 0),
    UNARY("cospi", composed_cospi, -10, 10, 0),
    UNARY("asin", mpfr_asin, -1, 1, 0),
    UNARY("acos", mpfr_acos, -1, 1, 0),
    UNARY("atan", mpfr_atan, -10, 10, 0),
    BINARY("atan2", mpfr_atan2, -10, 10, -10, 10, 0),

    UNARY("sinh", mpfr_sinh, -10, 10, 0),
    UNARY("cosh", mpfr_cosh, -10, 10, 0),
    UNARY("tanh", mpfr_tanh, -4, 4, 0),
    UNARY("asinh", mpfr_asinh, -10, 10, 0),
    UNARY("acosh", mpfr_acosh, 1, 10, 0),
    UNARY("atanh", mpfr_atanh, -0.99, 0.99, 0),

    UNARY("erf", mpfr_erf, -4, 4, FUNCTION_COSTLY),
    UNARY("erfc", mpfr_erfc, -4, 4, FUNCTION_COSTLY),
    UNARY("erfcx", composed_erfcx, -4, 10, FUNCTION_COSTLY),
    UNARY("erfinv", composed_erfinv, -0.999, 0.999, FUNCTION_COSTLY),
    UNARY("erfcinv", composed_erfcinv, 0.001, 1.999, FUNCTION_COSTLY),
    UNARY("normcdf", composed_normcdf, -5, 5, FUNCTION_COSTLY),
    UNARY("normcdfinv", composed_normcdfinv, 0.001, 0.999, FUNCTION_COSTLY),
    UNARY("tgamma", mpfr_gamma, 0.1, 10, FUNCTION_COSTLY),
    UNARY("lgamma", composed_lgamma, 0.1, 10, FUNCTION_COSTLY | FUNCTION_CANCELS),
    UNARY("j0", mpfr_j0, 0, 20, FUNCTION_COSTLY | FUNCTION_CANCELS),
    UNARY("j1", composed_j1, 0, 20, FUNCTION_COSTLY | FUNCTION_CANCELS),
    UNARY("y0", mpfr_y0, 0.1, 20, FUNCTION_COSTLY | FUNCTION_CANCELS),
    UNARY("y1", mpfr_y1, 0.1, 20, FUNCTION_COSTLY | FUNCTION_CANCELS),
    UNARY("cyl_bessel_i0", composed_i0, -10, 10, FUNCTION_COSTLY),
    UNARY("cyl_bessel_i1", composed_i1, -10, 10, FUNCTION_COSTLY),

    UNARY("ceil", mpfr_rint_ceil, -100, 100, FUNCTION_JUMPS),
    UNARY("floor", mpfr_rint_floor, -100, 100, FUNCTION_JUMPS),
    UNARY("trunc", mpfr_rint_trunc, -100, 100, FUNCTION_JUMPS),
    UNARY("round", mpfr_rint_round, -100, 100, FUNCTION_JUMPS),
    UNARY("roundeven", mpfr_rint_roundeven, -100, 100, FUNCTION_JUMPS),
    UNARY("rint", mpfr_rint_roundeven, -100, 100, FUNCTION_JUMPS),
    UNARY("nearbyint", mpfr_rint_roundeven, -100, 100, FUNCTION_JUMPS),
    UNARY("logb", composed_logb, 0.01, 100, FUNCTION_JUMPS),
    UNARY("fabs", mpfr_abs, -100, 100, FUNCTION_JUMPS),
    BINARY("copysign", mpfr_copysign, -10, 10, -10, 10, FUNCTION_JUMPS),
    BINARY("fmin", mpfr_min, -10, 10, -10, 10, FUNCTION_JUMPS),
    BINARY("fmax", mpfr_max, -10, 10, -10, 10, FUNCTION_JUMPS),
    BINARY("fdim", mpfr_dim, -10, 10, -10, 10, FUNCTION_JUMPS),
    BINARY("fmod", mpfr_fmod, -100, 100, 1, 10, FUNCTION_JUMPS),
    BINARY("remainder", mpfr_remainder, -100, 100, 1, 10, FUNCTION_JUMPS),
    BINARY("nextafter", NULL, -10, 10, -10, 10, FUNCTION_JUMPS),
    {0},
};

const Function *function_find(const char *name)
{
    for (const Function *function = functions; function->name; function++) {
        if (strcmp(function->name, name) == 0) {
            return function;
        }
    }
    return NULL;
}

void function_list_names(GPtrArray *names)
{
    for (const Function *function = functions; function->name; function++) {
        g_ptr_array_add(names, (char *)function->name);
    }
}

bool function_needs_format(const Function *function)
{
    return !function->unary && !function->binary;
}

static double next_after(const Format *format, double x, double y)
{
    if (!islessgreater(x, y)) {
        return isnan(x) ? x : y;
    }
    if (x == 0) {
        return copysign(word_decode(format, 1), y);
    }
    const uint64_t bits = word_encode(format, x);
    return word_decode(format, (y > x) == (x > 0) ? bits + 1 : bits - 1);
}

int function_exact(const Function *function, const Format *format, mpfr_ptr truth, mpfr_srcptr x,
                   mpfr_srcptr y)
{
    if (function_needs_format(function)) {
        return mpfr_set_d(truth,
                          next_after(format, mpfr_get_d(x, MPFR_RNDN), mpfr_get_d(y, MPFR_RNDN)),
                          MPFR_RNDZ);
    }
    return function->unary ? function->unary(truth, x, MPFR_RNDZ)
                           : function->binary(truth, x, y, MPFR_RNDZ);
}
