/* The files in a launch's folder from the Intercept Layer. Errors name the file, not the folder. */
#ifndef REPLAY_RECORDING_INTERCEPT_FILES_H
#define REPLAY_RECORDING_INTERCEPT_FILES_H

#include "core/fault.h"

/* Of any number, and of a launch's work-items. */
#define INTERCEPT_LARGEST ((size_t)1 << 48)

GBytes *intercept_bytes(const char *folder, const char *name, GError **error);

/* Without a byte order mark, or NULs at its end. */
char *intercept_text(const char *folder, const char *name, GError **error);

/* A file of one whole number. */
bool intercept_number(const char *folder, const char *name, size_t *number, GError **error);

/* Up to `most` whole numbers with white space between. Returns how many, or 0 for an error. */
int intercept_parse(const char *name, const char *text, size_t *numbers, int most, GError **error);

#endif
