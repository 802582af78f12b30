/*
 * Compiled programs on disk, in $FPMAP_CACHE or else ~/.cache/fpmap.
 *
 * An entry appears whole or not at all, so any number of runs can share the folder. It starts with
 * a digest of its key and its contents, so a damaged one is merely a miss.
 */
#ifndef DEVICE_CACHE_H
#define DEVICE_CACHE_H

#include "core/fault.h"

char *cache_folder(void);

/* NULL for a miss. */
GBytes *cache_get(const char *key);

bool cache_put(const char *key, GBytes *image, GError **error);

#endif
