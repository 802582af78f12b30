/* The table of methods: each way that a format has of doing an operation. */
#ifndef FORMATS_METHOD_H
#define FORMATS_METHOD_H

#include <stdbool.h>

/* The execution units whose rates bound an operation's. */
typedef enum {
    PIPE_NONE,
    PIPE_F16,
    PIPE_BF16,
    PIPE_F32,
    PIPE_F64,
    PIPE_SPECIAL,
    PIPE_MATRIX_16, /* the tensor cores, on f16 or bf16 */
    PIPE_MATRIX_TF32,
    PIPE_MATRIX_8,
    PIPE_MATRIX_64,
    PIPE_COUNT,
} Pipe;

#define CORRECTLY_ROUNDED 0.5

typedef struct {
    const char *operation; /* NULL ends a table */
    const char *variant;
    const char *suffix; /* of its function, as in dd_add_fast; NULL for the plain one */
    int cost;           /* roughly, in instructions; for mpN, at 256 bits */
    int pipe_uses;      /* exactly, if those instructions alone bound its rate; else 0 */
    bool special_unit;  /* they run on PIPE_SPECIAL, and not on the format's own pipe */
    bool packed;        /* it takes two numbers at a time */
    bool on_request;    /* it repeats another method, so it is measured only if it is named */
    double max_ulp;     /* the bound that it promises, and is held to; 0 for none */
    const char *note;   /* what a reader of its figures should know */
} Method;

extern const Method narrow_methods[];
extern const Method f32_methods[];
extern const Method f64_methods[];
extern const Method pair_methods[];
extern const Method mp_methods[];

#endif
