/* Finding the PTX of a module that a program loads, and the cubin to load in its place. */
#ifndef REPLAY_CUDA_LIVE_SWAP_H
#define REPLAY_CUDA_LIVE_SWAP_H

#include "replay/cuda/modules.h"
#include "replay/live/agent.h"

typedef struct Swap {
    ModuleCode code; /* its `code` is NULL until that has been looked for, or if there is none */
    bool searched;
    char *reason; /* why it cannot be rewritten, or NULL */

    /* If it is swapped. The driver may read the cubin for as long as the module is loaded. */
    Rebuilt *rebuilt;
    GBytes *cubin;
    char *path; /* of a copy, for a call that loads a file */
} Swap;

/* In a rewritten run, before a load: if the module can be swapped, changes the call's parameter. */
void swap_load(Module *module, const LoadCall *load, uint32_t epoch);

/*
 * Fills in all that the module decides of a kernel's use, given its `name` and `block`. The
 * pointers are good while the module is.
 */
void swap_describe(Module *module, KernelUse *use);

#endif
