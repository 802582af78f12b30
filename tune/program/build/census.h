/* How much double precision is in the GPU code of a build. */
#ifndef TUNE_PROGRAM_BUILD_CENSUS_H
#define TUNE_PROGRAM_BUILD_CENSUS_H

#include "tune/program/build/build.h"

/*
 * Counts are of the code, not of what runs. Loads, stores and moves are not counted, nor in PTX the
 * three instructions that sinf, cosf and tanf keep for huge arguments.
 */
typedef struct {
    char *name; /* as in the source; the instances of a template are added up */
    guint operations;
    guint conversions; /* to and from double */
} FunctionCensus;

typedef struct {
    GArray *functions; /* each kernel, and each function that is not inlined */
    guint operations;
    guint conversions;
} Census;

/* From the PTX that the build's CUDA objects hold, or else their SASS. HIP's are not counted. */
Census *census_take(const Build *build, GError **error);

/* From what cuobjdump prints of either. */
Census *census_of_listing(const char *listing);

const FunctionCensus *census_find(const Census *census, const char *name);

void census_free(Census *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

#endif
