/*
 * A user's kernel, made ready to compile in any formats. Every line keeps its number. The file's
 * own definitions of the named types go, and so do its host functions and its other kernels.
 */
#ifndef TUNE_KERNEL_KERNEL_H
#define TUNE_KERNEL_KERNEL_H

#include "tune/kernel/literals.h"
#include "tune/kernel/parameters.h"

#define KERNEL_ENTRY "fpmap_kernel"

typedef struct {
    const char *path;
    const char *name;       /* NULL for the only one */
    const GPtrArray *types; /* their names */
    const char *header;     /* the name of an included file that need not exist yet, or NULL */
    size_t shared;          /* the length of an extern __shared__ array */
} KernelRequest;

typedef struct {
    char *name;
    const char *scope;
    const GPtrArray *types;
    GArray *parameters;

    char *original;
    GArray *tokens;
    GArray *outline;
    char *text;
    char *strict_text; /* with its exact literals marked */
    char *wide_text;   /* widen.h's, for the reference; NULL if there is no need, or no way */

    Formula *pool;
    GArray *constants;
    const Token *plain;          /* the first use of float or double, or NULL */
    const Token *own_type;       /* a definition that would clash with the header's, or NULL */
    const Token *unchecked;      /* a use of a named type in what was left out, or NULL */
    const Token *dynamic_shared; /* or NULL */
} UserKernel;

bool user_kernel_read(UserKernel *kernel, const KernelRequest *request, GError **error);

/* Safe on a zeroed one. */
void user_kernel_clear(UserKernel *kernel);

#endif
