/* Modules of PTX. Code that makes no sense is FAULT_INPUT. */
#ifndef REWRITE_PTX_PTX_H
#define REWRITE_PTX_PTX_H

#include "rewrite/rewrite.h"
#include "rewrite/usage.h"

/* `usage` has been through usage_init. */
bool ptx_usage(GBytes *code, const char *kernel, Usage *usage, GError **error);

/*
 * Keeps only what `kernel` reaches, which compiles sooner. For NULL it rewrites the whole module,
 * or the options' `kernels` in it. A program can then load that in place of its own.
 */
bool ptx_rewrite(GBytes *code, const char *kernel, const RewriteOptions *options,
                 Rewritten *rewritten, GError **error);

/*
 * Joins the PTX of each object of a program that was built with -rdc into one module, to be
 * rewritten. It fails if they use what none defines, as a launch from the device does.
 */
GBytes *ptx_link(GBytes *const *objects, size_t count, GError **error);

/* The most for each of that many threads. They come in eights, split among four warp schedulers. */
static inline int ptx_register_cap(size_t registers, size_t threads)
{
    return (int)MIN(registers / ((threads + 127) / 128 * 128) / 8 * 8, 255);
}

bool ptx_has_kernel(GBytes *code, const char *kernel);

/* That it was compiled for, such as 90; or 0. */
int ptx_architecture(GBytes *code);

/*
 * The names of the module's .global and .const variables that the kernel can reach, but for the
 * compiler's own constants and the tables of functions, which each module must have afresh.
 */
GPtrArray *ptx_variables(GBytes *code, const char *kernel, GError **error);

#endif
