/* PTX to a cubin, and the control block's first values set in that. */
#ifndef REWRITE_PTX_ASSEMBLE_H
#define REWRITE_PTX_ASSEMBLE_H

#include <stdint.h>

#include "core/fault.h"

/*
 * Runs `ptxas`, a path, for a device whose compute capability is `architecture`: 90 for 9.0. Code
 * for features of that device alone, such as sm_90a, is built with them. PTX of a later version
 * than ptxas knows is built if it uses nothing new. A failure is FAULT_RUN, in ptxas's words.
 */
GBytes *ptx_assemble(GBytes *ptx, const char *ptxas, int architecture, GError **error);

/*
 * A copy of the cubin of a whole rewritten module, whose control block (rewrite/control.h) starts
 * with these words once it is loaded. There may be fewer than the block has.
 */
GBytes *ptx_set_control(GBytes *cubin, const uint32_t *words, size_t count, GError **error);

#endif
