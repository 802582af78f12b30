/*
 * The types of values in code and in memory. Each is a row of the table in formats/, or NULL where
 * the code does not show it.
 */
#ifndef REWRITE_TYPE_H
#define REWRITE_TYPE_H

#include "formats/format.h"

#define TYPE(name) (&format_table[FORMAT_##name])

static inline FormatId type_id(const Format *type)
{
    return (FormatId)(type - format_table);
}

static inline bool type_is_float(const Format *type)
{
    return type && !format_is_integer(type);
}

static inline bool type_is_integer(const Format *type)
{
    return type && format_is_integer(type);
}

/* Memory of an unknown type is compared byte by byte. */
static inline const Format *type_or_bytes(const Format *type)
{
    return type ? type : TYPE(U8);
}

static inline const char *type_name(const Format *type)
{
    return type ? type->name : "unknown";
}

/* eXmY, which is all that steps need to know of a format. */
typedef struct {
    int exponent_bits;
    int fraction_bits;
} Binary;

/* Zeros for any type but a float. */
static inline Binary type_binary(const Format *type)
{
    return type_is_float(type) ? (Binary){type->exponent_bits, type->bits - 1} : (Binary){0};
}

#endif
