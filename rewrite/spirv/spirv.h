/* Modules of SPIR-V. Code that makes no sense is FAULT_INPUT. */
#ifndef REWRITE_SPIRV_SPIRV_H
#define REWRITE_SPIRV_SPIRV_H

#include "rewrite/rewrite.h"
#include "rewrite/usage.h"

/* `usage` has been through usage_init. */
bool spirv_usage(GBytes *code, const char *kernel, Usage *usage, GError **error);

/*
 * Keeps the module's variables, `kernel`, and what that calls. For NULL it keeps every kernel, with
 * the signature that it had; the device must then have program-scope variables. Build the result
 * with no options, since fast math would undo the steps.
 */
bool spirv_rewrite(GBytes *code, const char *kernel, const RewriteOptions *options,
                   Rewritten *rewritten, GError **error);

#endif
