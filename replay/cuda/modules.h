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
    CUlibrary library; /* or NULL */
    GPtrArray *images; /* of GBytes: what was loaded, and then what that was linked from */
    GPtrArray *texts;  /* its PTX, once a snapshot has needed it; or NULL */
} Module;

void module_release(Module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_release)

/* The calls that modules_note must be shown; 0 ends them. */
extern const CUpti_CallbackId modules_calls[];

/* Takes one of those that has just succeeded. */
void modules_note(CUpti_CallbackId call, const void *parameters);

/* A launch's handle is a CUfunction, or a CUkernel cast to one. NULL if it has no name. */
char *modules_name(CUfunction handle);

/* Makes it a CUfunction of the current context. The module is NULL if its loading was not seen. */
bool modules_resolve(CUfunction *handle, const char *name, Module **module, GError **error);

#endif
