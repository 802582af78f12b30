/* The arithmetic that a kernel is replayed under: one entry of --as. */
#ifndef REWRITE_MODE_H
#define REWRITE_MODE_H

#include "core/fault.h"

typedef enum {
    NOISE_NONE,
    NOISE_SR,     /* to one of the two neighbours, the nearer the likelier */
    NOISE_UPDOWN, /* to nearest, and then one place up or down */
    NOISE_MCA,    /* Monte Carlo arithmetic on operands and results... */
    NOISE_RR,     /* ...on inexact results... */
    NOISE_PB,     /* ...and on operands */
} Noise;

typedef enum {
    FAST_CONTRACT,
    FAST_FLUSH,
    FAST_APPROXIMATE,
    FAST_REASSOCIATE,
    FAST_MATH_PARTS
} FastMathPart;

extern const char *const fast_math_names[FAST_MATH_PARTS];

enum {
    MODE_LEAST_EXPONENT_BITS = 2,
    MODE_LEAST_FRACTION_BITS = 1,
};

typedef struct {
    char name[64];     /* as records have it */
    int exponent_bits; /* 0 for each instruction's own; none gets more than its own */
    int fraction_bits; /* stored */
    Noise noise;
    bool extreme;      /* sr draws only from the ends of its range, as rng.h says */
    int precision;     /* the virtual one; 0 for that of the format */
    guint fast_math;   /* a bit for each FastMathPart */
    int function_bits; /* unless 0, math functions on doubles keep only so many bits of fraction */
} Mode;

/*
 * Words with + between, in any order and letter case: ieee alone; or a format (f32, tf32, f16,
 * bf16, eXmY), a noise (sr, updown, or mca, rr or pb with an optional :BITS), and fast-math or some
 * of its parts (contract, ftz, approx, reassoc).
 */
bool mode_parse(const char *text, Mode *mode, GError **error);

/* The same mode in the format eXmY. */
Mode mode_in_format(const Mode *mode, int exponent_bits, int fraction_bits);

/* The mode that changes nothing. */
static inline Mode mode_ieee(void)
{
    return (Mode){.name = "ieee"};
}

bool mode_is_ieee(const Mode *mode);

static inline bool mode_has(const Mode *mode, FastMathPart part)
{
    return mode->fast_math >> part & 1;
}

#endif
