/* A copy of the user's folder in which a build can run. */
#ifndef TUNE_PROGRAM_BUILD_COPY_H
#define TUNE_PROGRAM_BUILD_COPY_H

#include "core/fault.h"

/*
 * Copies the folder `original`, a real path, to the same path under `scratch`, and returns that.
 * Sources are dated now, so that nothing built earlier is up to date.
 */
char *copy_folder(const char *original, const char *scratch, GError **error);

/* The text, with each mention of the folder, by its real path or by $PWD, turned to the copy. */
char *copy_redirect(const char *text, const char *original, const char *copy);

#endif
