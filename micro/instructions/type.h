/* The types that instructions take, by PTX's names, and numbers in and out of their registers. */
#ifndef MICRO_INSTRUCTIONS_TYPE_H
#define MICRO_INSTRUCTIONS_TYPE_H

#include <stdint.h>

#include "core/random.h"
#include "formats/encoding.h"

typedef struct {
    const char *name;
    size_t size;   /* in bytes */
    int bits;      /* of the significand; 0 for an integer */
    long exponent; /* the largest */
    int stored;    /* bits of the significand in memory, where that is more */
    bool is_signed;
} Type;

/* Ends with a type that has no name. */
extern const Type types[];

/* A register, or a thread's part of a matrix: numbers of one type, from its low end up. */
typedef struct {
    const Type *type;
    int lanes;
    size_t size; /* which may leave room over */
} Register;

/* Reads a type's name, perhaps with lanes: f32, bf16x2. */
bool type_parse(const char *word, Register *parsed);

static inline bool type_is_integer(const Type *type)
{
    return type->bits == 0;
}

/* The format that it rounds to. An integer type's is one that holds all its values. */
Format type_format(const Type *type);

uint64_t type_get_bits(const Type *type, const void *lanes, int lane);
void type_set_bits(const Type *type, void *lanes, int lane, uint64_t bits);

/* `value` needs 64 bits. */
void type_load(const Type *type, mpfr_ptr value, const void *lanes, int lane);

/* Of a floating-point type. */
double type_get(const Type *type, const void *lanes, int lane);
void type_set(const Type *type, void *lanes, int lane, double value);

bool type_is_subnormal(const Type *type, double value);

/*
 * The bits of a positive number with floor(log2) in a range, as far as the type reaches. Its last
 * `trimmed` bits are zero, the one above is set, and the rest are random.
 */
uint64_t type_draw(const Type *type, Random *random, long low, long high, int trimmed);

uint64_t type_negate(const Type *type, uint64_t bits);

#endif
