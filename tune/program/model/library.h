/* What is known of the functions of the C library, CUDA and HIP. */
#ifndef TUNE_PROGRAM_MODEL_LIBRARY_H
#define TUNE_PROGRAM_MODEL_LIBRARY_H

#include <stdbool.h>

typedef enum {
    LIBRARY_UNKNOWN,
    LIBRARY_MATH,       /* of the standard, so C++ has overloads for floats */
    LIBRARY_GPU_MATH,   /* its float version goes only by another name */
    LIBRARY_OVERLOADED, /* one name serves both: max, __shfl_sync */
    LIBRARY_RENAMED, /* all of its doubles change together, with its name: sincos, make_double2 */
    LIBRARY_GENERIC, /* the same under one name: atomicAdd */
    LIBRARY_BITS,    /* it takes or gives the bits of a double */
    LIBRARY_CLOCK,
    LIBRARY_SCAN,
    LIBRARY_HARMLESS, /* it takes either type, or never looks */
    LIBRARY_MEMORY,   /* it allocates, copies or frees bytes */
} LibraryKind;

LibraryKind library_kind(const char *name);

/* "sqrtf" for "sqrt". The caller frees it. */
char *library_float_name(const char *name);

#endif
