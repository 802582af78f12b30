/* Building programs: from the cache where it has them, and the rest in parallel. */
#ifndef DEVICE_BUILD_H
#define DEVICE_BUILD_H

#include "device/toolchain.h"

/*
 * Leaves each Program with its image or its fault, and its listing if it asks for one. A program
 * that does not compile is not an error here; having no room to compile in is, and so is a
 * compiler that builds nothing, and an interrupt.
 */
bool build_programs(const Toolchain *toolchain, const GPtrArray *programs, GError **error);

#endif
