/* One source file of a build, and the options with which libclang reads it as its compiler did. */
#ifndef TUNE_PROGRAM_BUILD_COMPILATION_H
#define TUNE_PROGRAM_BUILD_COMPILATION_H

#include "core/fault.h"

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_CUDA,
    LANGUAGE_HIP,
} Language;

typedef struct {
    char *source; /* a real path */
    char *output; /* the object or the executable */
    Language language;
    char **options;
} Compilation;

void compilation_free(Compilation *compilation);

/* Adds a Compilation for each source that a command, run in `folder`, compiles. */
void compilations_add(GPtrArray *compilations, const char *compiler, const char *folder,
                      const char *const *arguments);

/* The same for each entry of a compile_commands.json. */
bool compilations_add_database(GPtrArray *compilations, const char *path, GError **error);

#endif
