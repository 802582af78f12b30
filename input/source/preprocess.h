/* A user's CUDA or HIP file as the compiler for one device would see it, after its preprocessor. */
#ifndef INPUT_SOURCE_PREPROCESS_H
#define INPUT_SOURCE_PREPROCESS_H

#include "input/source/unit.h"

/* The file that input/source/headers.cuh is in a Place. */
#define PREPROCESS_HEADERS "/fpmap/headers.cuh"

/* Gets the name of a #define. It may return code to stand in the directive's place, or NULL. */
typedef char *DefineHook(const Token *name, const void *data);

typedef struct {
    const char *path;
    const char *architecture;  /* sm_90, gfx90a or a CPU's, for __CUDA_ARCH__ and its kin */
    const GPtrArray *includes; /* folders, as for -I; or NULL */
    const GPtrArray *defines;  /* NAME or NAME=VALUE, as for -D; or NULL */
    const char *generated;     /* the name of a header that need not exist yet, or NULL */
    DefineHook *on_define;     /* or NULL */
    const void *data;
} PreprocessRequest;

/*
 * The system's and the toolkits' headers are not read, and input/source/headers.cuh stands in for
 * them. Any other header that is missing is an error, or in <> a warning.
 */
Unit *preprocess(const PreprocessRequest *request, GError **error);

#endif
