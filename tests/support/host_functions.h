/* Trials of the formats' functions as the including file's compiler and flags build them. */
#ifndef TESTS_SUPPORT_HOST_FUNCTIONS_H
#define TESTS_SUPPORT_HOST_FUNCTIONS_H

#include "tests/formats/compare.h"
#include "tests/support/property.h"

/* The functions of each family, with the operands that they take. */
#define EACH_BASIC_FUNCTION(EACH, format)                                                          \
    EACH(format, add, (x, y))                                                                      \
    EACH(format, sub, (x, y))                                                                      \
    EACH(format, mul, (x, y))                                                                      \
    EACH(format, fma, (x, y, z))                                                                   \
    EACH(format, div, (x, y))                                                                      \
    EACH(format, sqrt, (x))                                                                        \
    EACH(format, exp, (x))                                                                         \
    EACH(format, compare, (x, y))                                                                  \
    EACH(format, abs, (x))                                                                         \
    EACH(format, floor, (x))

#define EACH_EXTENDED_FUNCTION(EACH, format)                                                       \
    EACH_BASIC_FUNCTION(EACH, format)                                                              \
    EACH(format, min, (x, y))                                                                      \
    EACH(format, max, (x, y))                                                                      \
    EACH(format, rsqrt, (x))                                                                       \
    EACH(format, log, (x))                                                                         \
    EACH(format, sin, (x))                                                                         \
    EACH(format, cos, (x))                                                                         \
    EACH(format, tan, (x))                                                                         \
    EACH(format, atan, (x))                                                                        \
    EACH(format, pow, (x, y))

#define EACH_PAIR_FUNCTION(EACH, format)                                                           \
    EACH_EXTENDED_FUNCTION(EACH, format)                                                           \
    EACH(format, add_finite, (x, y))                                                               \
    EACH(format, sub_finite, (x, y))                                                               \
    EACH(format, mul_finite, (x, y))                                                               \
    EACH(format, div_finite, (x, y))

#define DEFINE_EVALUATE(format, name, arguments)                                                   \
    static void evaluate_##format##_##name(const void *data G_GNUC_UNUSED, void *results,          \
                                           const void *operands, size_t count)                     \
    {                                                                                              \
        const format##_t *all = operands;                                                          \
        _Pragma("omp parallel for") for (size_t i = 0; i < count; i++)                             \
        {                                                                                          \
            const format##_t x = all[i];                                                           \
            const format##_t y G_GNUC_UNUSED = all[count + i];                                     \
            const format##_t z G_GNUC_UNUSED = all[2 * count + i];                                 \
            ((format##_t *)results)[i] = format##_##name arguments;                                \
        }                                                                                          \
    }

#define LIST_EVALUATE(format, name, arguments) {#format, #name, evaluate_##format##_##name},

typedef struct {
    const char *format;
    const char *name;
    Evaluate *evaluate;
} HostFunction;

/* Runs a trial of each, and returns an exit status. */
int host_functions_run(const HostFunction *functions, size_t count, bool fast_math);

#endif
