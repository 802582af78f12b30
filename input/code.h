/* A user's CUDA or HIP file, as one text that a run-time compiler can take. */
#ifndef INPUT_CODE_H
#define INPUT_CODE_H

#include "core/fault.h"

#define CODE_TYPES_MARK "// Types chosen by fpmap tune."

/*
 * The user's own headers are put in place, each once, with #line marks that keep a compiler's
 * messages pointing at the right file. The system's are left out, since NVRTC and hipRTC have none:
 * input/standard.cuh stands in for them. Nor is a header of types that fpmap wrote, or one with the
 * name `generated` that it has yet to write; that may be NULL.
 */
char *code_read(const char *path, const char *generated, GError **error);

#endif
