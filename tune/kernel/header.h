/* What `fpmap tune --emit` writes. It needs no other file of fpmap's. */
#ifndef TUNE_KERNEL_HEADER_H
#define TUNE_KERNEL_HEADER_H

#include "tune/kernel/assignment.h"

#define HEADER_NAMESPACE "tuned"

/*
 * The first place where the types alone would not give the kernel that was measured. If there is
 * one, the header has a copy of that kernel, in its namespace.
 */
Place header_copy_reason(const UserKernel *kernel, const Assignment *assignment);

/* Whether it defines the tuned names for the user's own code. */
bool header_defines_names(const UserKernel *kernel, const Assignment *assignment);

/* `remarks` are lines for its opening comment. */
char *header_text(const UserKernel *kernel, const Assignment *assignment, const GPtrArray *remarks);

#endif
