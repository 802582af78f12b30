/* A user's CUDA or HIP file, as one text that a run-time compiler can take. */
#ifndef INPUT_CODE_H
#define INPUT_CODE_H

#include "core/fault.h"

#define CODE_TYPES_MARK "// Types chosen by fpmap tune."

/*
 * The user's own headers are put in place, each once, with #line marks that keep a compiler's
 * messages pointing at the right file. The system's are left out, since NVRTC and hipRTC have none:
 * input/standard.cuh stands in for them. It needs no libclang, since the compiler does the rest.
 */
char *code_read(const char *path, GError **error);

#endif
