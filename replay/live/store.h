/*
 * The code of the modules that a program loads, and its rewritten forms. Both `fpmap exec` and its
 * plug-ins use this: exec rewrites ahead of a run what earlier runs launched, on all the cores, and
 * a plug-in rewrites whatever is new.
 */
#ifndef REPLAY_LIVE_STORE_H
#define REPLAY_LIVE_STORE_H

#include "replay/live/order.h"
#include "replay/recording/capture.h"

typedef struct {
    char *id;         /* a digest of the module as the program loads it */
    CodeKind kind;    /* CODE_PTX or CODE_SPIRV */
    int architecture; /* of a CUDA device, such as 90 */
    GBytes *code;
} ModuleCode;

void module_code_clear(ModuleCode *module);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModuleCode, module_code_clear)

bool store_put(const Order *order, const ModuleCode *module, GError **error);

/* False if no run has put it there. */
bool store_get(const Order *order, const char *id, ModuleCode *module);

/* Saves a module that has no such code, as the program loaded it, and gives the file's path. */
char *store_put_image(const Order *order, const char *id, GBytes *image, GError **error);
char *store_image_path(const Order *order, const char *id);

typedef struct {
    char *key;            /* in the cache */
    GBytes *image;        /* a cubin, or SPIR-V */
    size_t control_words; /* these two are a Rewritten's */
    bool may_alarm;

    /* A Rewritten's `summary` and `kernels`, and its flags `uses_library` and `may_fuse`. */
    json_t *description;
} Rebuilt;

/* The module under the order's recipe, from the cache if it is there. */
Rebuilt *store_rebuild(const Order *order, const ModuleCode *module, GError **error);

/* What was rebuilt with that key: its `description`, and its Rewritten's `sites`. */
json_t *store_description(const char *key, GError **error);
json_t *store_sites(const char *key, GError **error);

void rebuilt_free(Rebuilt *rebuilt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rebuilt, rebuilt_free)

#endif
