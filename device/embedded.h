/* The kernels and the headers that they include, which scripts/embed.sh puts into the program. */
#ifndef DEVICE_EMBEDDED_H
#define DEVICE_EMBEDDED_H

#include <glib.h>

typedef struct {
    const char *path; /* in the source tree; NULL ends the list */
    const unsigned char *text;
    size_t size;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[];

/* Some hex digits that change whenever any of them does. */
char *embedded_digest(void);

/* A copy of one, or NULL. */
char *embedded_text(const char *path);

/*
 * Appends whole lines of text, with each #include "..." replaced by that file, and so on down. A
 * file with an include guard goes in once, so its first #include must not be under an #if.
 */
void embedded_flatten(GString *result, const char *text);

#endif
