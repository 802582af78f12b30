/* The tools that turn compiled code back into text: nvdisasm, llvm-objdump, or objdump. */
#ifndef DEVICE_DISASSEMBLER_H
#define DEVICE_DISASSEMBLER_H

#include "core/fault.h"
#include "device/listing.h"

/* Whether a target's tools are in fpmap's library folder or on the PATH; if not, what to get. */
bool disassembler_is_installed(Target target, GError **error);

/* The listing of the compiled program in a file. */
json_t *disassembler_list(Target target, const char *path, GError **error);

#endif
