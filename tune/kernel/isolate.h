/* Takes one kernel out of a user's file, with all that it needs and no more. */
#ifndef TUNE_KERNEL_ISOLATE_H
#define TUNE_KERNEL_ISOLATE_H

#include "tune/kernel/kernel.h"

/*
 * Returns its code, parsed. It is no longer a template, and each typedef of a tuned name stands for
 * that tuned type. Sets the kernel's name, scope and types, and what it notes of the file.
 */
Unit *kernel_isolate(UserKernel *kernel, const KernelRequest *request, GError **error);

#endif
