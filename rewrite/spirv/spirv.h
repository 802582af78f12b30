/* A kernel in SPIR-V, with the functions that it can call. Code that makes no sense is FAULT_INPUT.
 */
#ifndef REWRITE_SPIRV_SPIRV_H
#define REWRITE_SPIRV_SPIRV_H

#include "rewrite/rewrite.h"
#include "rewrite/usage.h"

/* `usage` has been through usage_init. */
bool spirv_usage(GBytes *code, const char *kernel, Usage *usage, GError **error);

/* If no site changes, as under ieee, the code has no control block and is only pinned. */
bool spirv_rewrite(GBytes *code, const char *kernel, const Treatment *treatment,
                   Rewritten *rewritten, GError **error);

#endif
