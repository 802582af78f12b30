/* Which files of a folder are written, though the sandbox puts them back before anyone can look. */
#ifndef TUNE_PROGRAM_SEARCH_WRITTEN_H
#define TUNE_PROGRAM_SEARCH_WRITTEN_H

#include "core/fault.h"

typedef struct Written Written;

/* Watches the folder and those that are in it now. */
Written *written_watch(const char *folder, GError **error);

/* The files since then, each once and from the top of the folder. Some may be gone again. */
char **written_list(const Written *written);

void written_free(Written *written);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Written, written_free)

#endif
