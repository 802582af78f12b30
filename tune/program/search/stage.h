/*
 * The one path at which every build is run: a link, which is turned to each copy in turn. So a
 * program that prints its arguments prints the same for every build.
 */
#ifndef TUNE_PROGRAM_SEARCH_STAGE_H
#define TUNE_PROGRAM_SEARCH_STAGE_H

#include "study/program/bench.h"
#include "tune/program/project.h"

typedef struct {
    const Project *project;
    char *scratch;
    char *folder;    /* the link */
    char **settings; /* NAME=VALUE, for each variable of the environment that led to the user's */
} Stage;

/* It starts with the unmodified build. */
Stage *stage_open(const Project *project, GError **error);

bool stage_show(const Stage *stage, const Build *build, GError **error);

/* A user's command, with the paths that lead into their folder turned to the stage. */
char **stage_command(const Stage *stage, char *const *words);

/* A path into the user's folder as one that is relative to it; any other as it is. */
char *stage_relative(const Stage *stage, const char *path);

/* Fails unless the program that the bench runs is one that the build makes. */
bool stage_check_program(const Stage *stage, const Bench *bench, GError **error);

void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

#endif
