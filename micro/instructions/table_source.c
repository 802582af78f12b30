/*
 * The operators as a kernel's source has them, in the run's compile modes. The ops suite times
 * these; here they show what the compiler makes of them.
 */
#include <stddef.h>

#include "micro/instructions/table.h"

#define SOURCE(name, what, types, call)                                                            \
    {                                                                                              \
        "source." name, .meaning = (what), .spelling = (types), .text = (call), .builtin = true,   \
                        .untimed = true                                                            \
    }

#define OPERATORS(type)                                                                            \
    SOURCE("add." type, "add", type, type "_add(X, Y)"),                                           \
        SOURCE("mul." type, "mul", type, type "_mul(X, Y)"),                                       \
        SOURCE("fma." type, "fma", type, type "_fma(X, Y, Z)"),                                    \
        SOURCE("mul-add." type, "mul-add", "approx." type, type "_add(" type "_mul(X, Y), Z)"),    \
        SOURCE("div." type, "div", "approx." type, type "_div(X, Y)"),                             \
        SOURCE("sqrt." type, "sqrt", "approx." type, type "_sqrt(X)"),                             \
        SOURCE("exp." type, "exp", "approx." type, type "_exp(X)")

const Entry table_source[] = {
    OPERATORS("f16"), OPERATORS("bf16"), OPERATORS("f32"), OPERATORS("f64"), {0},
};
