/*
 * The types whose formats are chosen. Each is a name of the user's, such as `real`, or one of the
 * plain floating types. In the code that is compiled, either kind is a typedef called tuned_NAME.
 */
#ifndef TUNE_KERNEL_TYPES_H
#define TUNE_KERNEL_TYPES_H

#include "formats/format.h"

typedef enum {
    PLAIN_DOUBLE,
    PLAIN_FLOAT,
    PLAIN_HALF,
    PLAIN_BFLOAT16,
    PLAIN_COUNT,
} Plain;

extern const char *const plain_names[PLAIN_COUNT + 1];

const Format *plain_format(Plain plain);

/* The Plain of that name, or PLAIN_COUNT. */
Plain plain_called(const char *name);

/* The place of a name among the tuned types, or -1. */
int types_find(const GPtrArray *types, const char *name);

/* tuned_real for real. It is interned. */
const char *type_identifier(const char *name);

#endif
