/* The user's build command, run and watched in a copy of their folder. Any thread may run one. */
#ifndef TUNE_PROGRAM_BUILD_BUILD_H
#define TUNE_PROGRAM_BUILD_BUILD_H

#include "tune/program/build/compilation.h"

typedef struct {
    char *scratch;
    char *folder;            /* the copy, in which the program can be run */
    char *log;               /* all that the command printed */
    char *failure;           /* NULL, or why it failed, in one line */
    GPtrArray *compilations; /* of the program, and not of tools that the build made and ran */
    double seconds;
} Build;

/*
 * `original` is a real path. `edited` is NULL, or maps paths inside it to their new text. A command
 * that fails is a result, with a `failure`.
 */
Build *build_run(const char *original, const char *command, GHashTable *edited, GError **error);

/* Removes the copy too. */
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

#endif
