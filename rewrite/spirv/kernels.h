/* What each kernel of a rewritten module reaches. */
#ifndef REWRITE_SPIRV_KERNELS_H
#define REWRITE_SPIRV_KERNELS_H

#include "rewrite/rewrite.h"
#include "rewrite/spirv/module.h"

/* Fills in `kernels`, from `functions`. */
void spirv_summarize_kernels(const SpirvModule *module, const Graph *graph, Rewritten *rewritten);

#endif
