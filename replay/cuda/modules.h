/* The code that a program has loaded, and which of it each handle came from. For any thread. */
#ifndef REPLAY_CUDA_MODULES_H
#define REPLAY_CUDA_MODULES_H

#include <stddef.h>

#include <cupti.h>

#include "core/fault.h"

/* Some calls' parameters are read as another's, which is right while a member has the same place.
 */
#define SAME_PLACE(call, member, other, other_member)                                              \
    _Static_assert(offsetof(call##_params, member) == offsetof(other##_params, other_member),      \
                   #call " differs from " #other)

/* A CUmodule or a CUlibrary. */
typedef struct {
    CUlibrary library; /* one of these two, once it is loaded */
    CUmodule module;
    GPtrArray *images; /* of GBytes: what was loaded, and then what that was linked from */
    GPtrArray *texts;  /* its PTX, once a snapshot has needed it; or NULL */
    struct Swap *swap; /* under exec, what was loaded in its place */
    void (*free_swap)(struct Swap *swap);
} Module;

void module_release(Module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_release)

/* The calls that modules_note must be shown; 0 ends them. */
extern const CUpti_CallbackId modules_calls[];

/* Where a call that loads code has its parameters. One of each pair is NULL. */
typedef struct {
    CUlibrary *library;
    CUmodule *module;
    const void **code;
    const char **path;
} LoadCall;

/* False for a call that loads nothing. */
bool modules_find_load(CUpti_CallbackId call, const void *parameters, LoadCall *load);

/* What it is about to load. */
Module *modules_read(const LoadCall *load);

/* Takes one of those calls that has just succeeded, and for a load any Module that was `read`. */
void modules_note(CUpti_CallbackId call, const void *parameters, Module *read);

/* Of a CUmodule or a CUlibrary; NULL if its loading was not seen. */
Module *modules_find(void *handle);

/* A launch's handle is a CUfunction, or a CUkernel cast to one. NULL if it has no name. */
char *modules_name(CUfunction handle);

/* Makes it a CUfunction of the current context. The module is NULL if its loading was not seen. */
bool modules_resolve(CUfunction *handle, const char *name, Module **module, GError **error);

#endif
