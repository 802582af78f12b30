#include "micro/math/documented.h"

#include <math.h>
#include <string.h>

/* Steps from the correctly rounded result. */
static const struct {
    const char *name;
    int f32;
    int f64;
} library[] = {
    {"sqrt", 0, 0},
    {"rsqrt", 2, 1},
    {"cbrt", 1, 1},
    {"rcbrt", 1, 1},
    {"hypot", 3, 2},
    {"rhypot", 2, 1},
    {"exp", 2, 1},
    {"exp2", 2, 1},
    {"exp10", 2, 1},
    {"expm1", 1, 1},
    {"log", 1, 1},
    {"log2", 1, 1},
    {"log10", 2, 1},
    {"log1p", 1, 1},
    {"sin", 2, 2},
    {"cos", 2, 2},
    {"tan", 4, 2},
    {"sinpi", 1, 2},
    {"cospi", 1, 2},
    {"asin", 2, 2},
    {"acos", 2, 2},
    {"atan", 2, 2},
    {"atan2", 3, 2},
    {"sinh", 3, 2},
    {"cosh", 2, 1},
    {"tanh", 2, 1},
    {"asinh", 3, 3},
    {"acosh", 4, 3},
    {"atanh", 3, 2},
    {"pow", 4, 2},
    {"erf", 2, 2},
    {"erfc", 4, 5},
    {"erfinv", 2, 5},
    {"erfcinv", 4, 6},
    {"erfcx", 4, 4},
    {"normcdf", 5, 5},
    {"normcdfinv", 5, 8},
    {"lgamma", 6, 4},
    {"tgamma", 5, 10},
    {"fmod", 0, 0},
    {"remainder", 0, 0},
    {"j0", 9, 7},
    {"j1", 9, 7},
    {"y0", 9, 7},
    {"y1", 9, 7},
    {"cyl_bessel_i0", 6, 6},
    {"cyl_bessel_i1", 6, 6},
};

#define STEPS(size, slope)                                                                         \
    {                                                                                              \
        LIMIT_STEPS, size, slope                                                                   \
    }
#define ABSOLUTE(size)                                                                             \
    {                                                                                              \
        LIMIT_ABSOLUTE, size, 0                                                                    \
    }
#define NO_LIMIT                                                                                   \
    {                                                                                              \
        LIMIT_NONE, 0, 0                                                                           \
    }
#define EVERYWHERE NO_LIMIT, -HUGE_VAL, HUGE_VAL, false

#define TWO_TO_MINUS_21_41 3.5887879e-7
#define TWO_TO_MINUS_21_19 4.1799818e-7

/* All in f32. */
static const struct {
    const char *name;
    const char *variant;
    Bound bound;
} approximate[] = {
    {"exp", "intrinsic", {STEPS(2, 1.173), EVERYWHERE}},
    {"exp10", "intrinsic", {STEPS(2, 2.97), EVERYWHERE}},
    {"log", "intrinsic", {ABSOLUTE(TWO_TO_MINUS_21_41), STEPS(3, 0), 0.5, 2, false}},
    {"log2", "intrinsic", {ABSOLUTE(0x1p-22), STEPS(2, 0), 0.5, 2, false}},
    {"log10", "intrinsic", {ABSOLUTE(0x1p-24), STEPS(3, 0), 0.5, 2, false}},
    {"sin", "intrinsic", {ABSOLUTE(TWO_TO_MINUS_21_41), NO_LIMIT, -G_PI, G_PI, false}},
    {"cos", "intrinsic", {ABSOLUTE(TWO_TO_MINUS_21_19), NO_LIMIT, -G_PI, G_PI, false}},
    {"tanh", "intrinsic", {{LIMIT_RELATIVE, 0x1p-11, 0}, EVERYWHERE}},
    {"div", "intrinsic", {STEPS(2, 0), NO_LIMIT, 0x1p-126, 0x1p126, true}},
    {"div", "fast-math", {STEPS(2, 0), NO_LIMIT, 0x1p-126, 0x1p126, true}},
    {"rcp", "fast-math", {STEPS(1, 0), EVERYWHERE}},
    {"sqrt", "fast-math", {STEPS(1, 0), EVERYWHERE}},
};

static Bound library_bound(const Function *function, int steps, bool single)
{
    const Limit limit = STEPS(steps, 0);
    if (strcmp(function->name, "lgamma") == 0) {
        return (Bound){NO_LIMIT, limit, single ? -10.001 : -23.0001, single ? -2.264 : -2.2637,
                       false};
    }
    const double below_8 = nextafter(8, 0);
    return function->flags & FUNCTION_CANCELS ? (Bound){limit, NO_LIMIT, -below_8, below_8, false}
                                              : (Bound){limit, EVERYWHERE};
}

Bound documented_bound(const Function *function, const Format *format, const char *variant)
{
    const bool single = format->bits == FLT_MANT_DIG;
    for (size_t i = 0; format_is_native(format) && i < G_N_ELEMENTS(library); i++) {
        if (strcmp(library[i].name, function->name) == 0 && strcmp(variant, "default") == 0) {
            return library_bound(function, single ? library[i].f32 : library[i].f64, single);
        }
    }
    for (size_t i = 0; single && i < G_N_ELEMENTS(approximate); i++) {
        if (strcmp(approximate[i].name, function->name) == 0 &&
            strcmp(approximate[i].variant, variant) == 0) {
            return approximate[i].bound;
        }
    }
    return (Bound){NO_LIMIT, EVERYWHERE};
}

static void describe_limit(GString *text, const Bound *bound, Limit limit, const char *where)
{
    if (limit.kind == LIMIT_NONE) {
        return;
    }
    g_string_append(text, text->len > 0 ? "; " : "");
    if (limit.kind != LIMIT_STEPS) {
        g_string_append_printf(text, "%s 2^%.4g", limit.kind == LIMIT_ABSOLUTE ? "abs" : "rel",
                               log2(limit.size));
    } else {
        g_string_append_printf(text, "%g", limit.size);
    }
    if (limit.slope > 0) {
        g_string_append_printf(text, " + floor(%g |x|)", limit.slope);
    }
    if (isfinite(bound->low)) {
        g_string_append_printf(text, " %s%s [%g, %g]", bound->of_y ? "for |y| " : "", where,
                               bound->low, bound->high);
    }
}

char *documented_describe(const Bound *bound)
{
    GString *text = g_string_new(NULL);
    describe_limit(text, bound, bound->inside, "in");
    describe_limit(text, bound, bound->outside, "outside");
    return g_string_free(text, text->len == 0);
}
