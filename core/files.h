/* Whole files and folders. */
#ifndef CORE_FILES_H
#define CORE_FILES_H

#include "core/fault.h"

/* Readers see the old file or the new, never a part. A failure is FAULT_NO_DISK. */
bool files_replace(const char *path, const void *data, size_t size, GError **error);

/* The same for folder/name, making the folders. */
bool files_write(const char *folder, const char *name, const void *data, size_t size,
                 GError **error);

/* Adds to a file's end in one write, so that what several processes add stays whole. */
bool files_append(const char *path, const void *data, size_t size, GError **error);

/* What to add to the message of a FAULT_NO_DISK in a scratch folder. */
#define FILES_SCRATCH_REMEDY "; set TMPDIR to a folder that can be written and has room"

/* Makes a new folder in $TMPDIR. */
char *files_make_scratch(GError **error);

/*
 * Fails unless a folder has room for what a compiler writes. That tells a full disk from a fault in
 * the source, whatever words the compiler has for it; some tools do not notice one at all.
 */
bool files_check_room(const char *folder, GError **error);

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
