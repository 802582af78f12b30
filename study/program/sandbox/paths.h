/* Paths in their one true spelling, and those in which a run's changes are left alone. */
#ifndef STUDY_PROGRAM_SANDBOX_PATHS_H
#define STUDY_PROGRAM_SANDBOX_PATHS_H

#include "core/fault.h"

/* An absolute path with no link, "." or ".." in it. The end of it need not exist. */
char *path_resolve(const char *path);

/* The same, but if its last part is a link, that link is meant. */
char *path_resolve_parent(const char *path);

/* Whether `path` is `folder` or is below it. */
bool path_is_within(const char *path, const char *folder);

typedef struct Exemptions Exemptions;

/* These folders, the system's, and the compilers' caches of a run in that environment. */
Exemptions *exemptions_new(char **folders, const char *directory, char **environment);

bool exemptions_cover(const Exemptions *exemptions, const char *path);

/* Whether an exempt folder is inside this one, as a cache is inside ~/.cache. */
bool exemptions_lie_below(const Exemptions *exemptions, const char *folder);

void exemptions_free(Exemptions *exemptions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exemptions, exemptions_free)

#endif
