/* The little that a layer must know of SPIR-V. Any bytes are safe to pass. */
#ifndef REPLAY_OPENCL_LAYER_MODULE_H
#define REPLAY_OPENCL_LAYER_MODULE_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

bool module_is_spirv(const void *bytes, size_t size);

bool module_has_kernel(GBytes *module, const char *kernel);

/* Whether it reads the size, the number or the id of its sub-groups, or works across them. */
bool module_uses_sub_groups(GBytes *module);

/* A name that the one imports and the other exports, or NULL. It points into the first. */
const char *module_find_import(GBytes *importer, GBytes *exporter);

/* A copy whose specialization constants default to `values`: a uint64_t for each of some ids. */
GBytes *module_specialize(GBytes *module, GHashTable *values);

/* A copy that calls fma wherever this calls mad. */
GBytes *module_fuse_mads(GBytes *module);

#endif
