/* The values that a user gives a kernel's parameters. */
#ifndef TUNE_KERNEL_ARGUMENTS_H
#define TUNE_KERNEL_ARGUMENTS_H

#include <stdint.h>

#include "formats/range.h"
#include "input/series.h"
#include "tune/kernel/assignment.h"

typedef struct {
    const Parameter *parameter;
    char *description; /* as it was typed; for a file, the hash of its values */
    size_t count;      /* of scalars */
    size_t guard;      /* the NaNs that follow them, to show up a kernel that goes past the end */
    bool checked;

    /* Its values come from the first of these that it has. */
    Formula *scalar;
    Series series;
    Range range;
    uint64_t seed;
    size_t row; /* if the series has whole structs, the scalars in one; else 0 */

    GHashTable *encoded; /* its bytes, by a format's name */
} Argument;

/*
 * An array of Arguments, one for each Parameter. Each of `words` is NAME=VALUE, NAME=FILE,
 * NAME=random:N:LO:HI or NAME=zeros:N. A struct's name gives those of its members that no other
 * word names. With no `checked` names, every array that may be written is.
 */
GArray *arguments_bind(const Signature *signature, const GPtrArray *words, const GPtrArray *checked,
                       uint64_t seed, GError **error);

#endif
