/* The kernels and the headers that they include, which scripts/embed.sh puts into the program. */
#ifndef DEVICE_EMBEDDED_H
#define DEVICE_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path; /* in the source tree; NULL ends the list */
    const unsigned char *text;
    size_t size;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[];

#endif
