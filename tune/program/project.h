/*
 * A user's program as source: the changes that can be made to it, and for any subset of those a
 * patch and a build. Nothing here writes in the user's folder, or runs the program.
 *
 * A subset is an array of flags, one for each change. Once a Project is open it is only read, so
 * threads may make and build patches of it side by side.
 */
#ifndef TUNE_PROGRAM_PROJECT_H
#define TUNE_PROGRAM_PROJECT_H

#include "tune/program/build/build.h"
#include "tune/program/changes.h"

typedef struct Project Project;
struct Project {
    char *folder; /* the user's, as a real path */
    char *command;
    Build *build; /* with no change made */
    GPtrArray *changes;
    GPtrArray *parts;
    GPtrArray *left;           /* Remarks on the doubles that are in no change */
    const char *switch_name;   /* the macro by which the program chooses its precision, or NULL */
    const Project *unswitched; /* if this is that project with its switch set to float */

    struct ProjectModel *model;
    struct PrecisionSwitch *own_switch;
};

/* Builds a copy, watched, and reads what that compiled. */
Project *project_open(const char *folder, const char *command, GError **error);

/*
 * The program with its own switch set to float, which compiles other code and so has changes of its
 * own: the doubles that remain. All its patches include the switch, and are against the user's
 * files. It must be freed first. FAULT_CHECK says that it does not build so, or is not float then.
 */
Project *project_switch(const Project *project, GError **error);

void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

#define KIND(kind) (1U << (kind))

/* A new subset, of the changes of those KINDs that have at least that reach. */
bool *project_choose(const Project *project, unsigned kinds, ChangeReach least);

typedef struct {
    GHashTable *edited; /* for the name of each file that changes, its new text */
    char *diff;         /* "" if none does */
    GArray *lines;      /* FloatLines; those that a switch turns are not among them */
    GArray *unchecked;  /* Remarks on code that the build leaves out, and that names what changed */
} Patch;

Patch *project_patch(const Project *project, const bool *chosen);
void patch_free(Patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, patch_free)

/* In a fresh copy, with the user's command. One that fails is a result, with a `failure`. */
Build *project_build(const Project *project, const Patch *patch, GError **error);

/*
 * The same, but if the subset does not build, it takes the changes at fault out of `chosen` until
 * it does, and adds a Remark on each to `refused`, whose reasons the caller frees.
 */
Build *project_build_what_builds(const Project *project, bool *chosen, GArray *refused,
                                 GError **error);

#endif
