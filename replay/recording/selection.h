/* What `fpmap record` tells the recorders, through the program's environment. */
#ifndef REPLAY_RECORDING_SELECTION_H
#define REPLAY_RECORDING_SELECTION_H

#include "core/fault.h"

typedef struct {
    const char *folder;    /* this and the other paths are absolute */
    const char *kernels;   /* patterns, as for names_match */
    guint64 skip;          /* launches of each kernel */
    guint64 count;         /* of each kernel, after those; 0 for typical ones */
    guint64 limit;         /* bytes of code and memory, in all */
    const char *ptx;       /* a file or a folder of them; "" for none */
    const char *cuobjdump; /* "" if there is none */
} Selection;

/* Takes an environment and gives a new one, as g_environ_setenv does. */
char **selection_export(const Selection *selection, char **environment);

/* False outside `fpmap record`. Its text is interned. */
bool selection_import(Selection *selection);

#endif
