/* The kernels of a module that is rewritten: which are wanted, and what each then reaches. */
#ifndef REWRITE_PTX_KERNELS_H
#define REWRITE_PTX_KERNELS_H

#include "rewrite/ptx/module.h"
#include "rewrite/rewrite.h"

/* Marks as spared whatever the options' kernels do not reach. */
bool kernels_choose(const PtxModule *module, const RewriteOptions *options, GError **error);

/* Fills in `kernels` and `uses_library`, from `functions`. */
void kernels_summarize(const PtxModule *module, Rewritten *rewritten);

/* The .maxnreg that an item needs, or 0. `changed` is the set of Items that have steps. */
int kernels_register_cap(const PtxModule *module, Item *item, const RewriteOptions *options,
                         GHashTable *changed);

#endif
