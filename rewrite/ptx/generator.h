/*
 * cuRAND's MRG32k3a, which is inlined in its callers, does arithmetic on 53-bit integers in
 * doubles. A build in float keeps those doubles. Rounding them would give the program other random
 * numbers.
 */
#ifndef REWRITE_PTX_GENERATOR_H
#define REWRITE_PTX_GENERATOR_H

#include "rewrite/ptx/module.h"

/* The set of a function's Statements that do so. `definitions` is as in idioms.h. */
GHashTable *generator_find(const Item *function, GHashTable *definitions);

#endif
