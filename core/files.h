/* Whole files and folders. */
#ifndef CORE_FILES_H
#define CORE_FILES_H

#include "core/fault.h"

/* Writes folder/name, making the folders. Readers see the old file or the new, never a part. */
bool files_write(const char *folder, const char *name, const void *data, size_t size,
                 GError **error);

/* Removes a folder of our own making and all that is in it, as far as it can. */
void files_remove_tree(const char *folder);

/* The path of a file in fpmap's own library folder: beside the program, or beside its bin/. */
char *files_find_library(const char *name, GError **error);

/*
 * A program on the PATH, or one that the build found off it and left a link to in that folder.
 * `remedy` is the command that installs it.
 */
char *files_find_tool(const char *name, const char *remedy, GError **error);

#endif
