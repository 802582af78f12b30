/* `fpmap patch --as f32`: every change that can be made, with no search and no run. */
#ifndef CLI_PATCH_FLOAT_H
#define CLI_PATCH_FLOAT_H

#include "tune/program/project.h"

/* Writes the patch to the file `emit`, and prints what changes and what stays. */
bool patch_as_float(const Project *project, const char *emit, bool verbose, GError **error);

#endif
