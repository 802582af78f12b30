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
    size_t count;
    bool checked;

    /* Its values come from the first of these that it has. */
    Formula *scalar;
    Series series;
    Range range;
    uint64_t seed;

    GHashTable *encoded; /* its bytes, by a format's name */
} Argument;

/*
 * An array of Arguments, one for each parameter. Each of `words` is NAME=VALUE, NAME=FILE,
 * NAME=random:N:LO:HI or NAME=zeros:N. With no `checked` names, every array that may be written is.
 */
GArray *arguments_bind(const GArray *parameters, const GPtrArray *words, const GPtrArray *checked,
                       uint64_t seed, GError **error);

#endif
