/* The types that a recorded buffer's bytes can be read as. */
#ifndef REWRITE_ELEMENT_H
#define REWRITE_ELEMENT_H

#include "core/fault.h"
#include "rewrite/rounding.h"

typedef enum {
    ELEMENT_UNKNOWN,
    ELEMENT_F64,
    ELEMENT_F32,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_I64,
    ELEMENT_I32,
    ELEMENT_I16,
    ELEMENT_I8,
    ELEMENT_U64,
    ELEMENT_U32,
    ELEMENT_U16,
    ELEMENT_U8,
    ELEMENT_COUNT
} ElementType;

typedef struct {
    const char *name;
    size_t size;
    int bits; /* of the significand, or of an integer */
} Element;

extern const Element elements[ELEMENT_COUNT];

/* By its name or one of C's, in any letter case. */
bool element_find(const char *name, ElementType *type, GError **error);

static inline bool element_is_float(ElementType type)
{
    return type >= ELEMENT_F64 && type <= ELEMENT_BF16;
}

/* Of a float; all zeros for any other type. */
Binary element_binary(ElementType type);

/* The signed integer of that many bits, or ELEMENT_UNKNOWN. */
ElementType element_of_integer(unsigned bits);

/* The bytes need not be aligned. */
double element_value(ElementType type, const void *bytes);

/* Writes a float that the type holds exactly. */
void element_store(ElementType type, void *bytes, double value);

#endif
