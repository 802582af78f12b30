/*
 * The text of a user's kernel for its reference.
 *
 * If the kernel's own floats and doubles kept their types there, the reference would share their
 * rounding, and no comparison could show it. So in its functions, typedefs and macros they all
 * become the reference's type, expf becomes exp, and a literal such as 0.1f is taken as it is
 * typed.
 */
#ifndef TUNE_KERNEL_WIDEN_H
#define TUNE_KERNEL_WIDEN_H

#include "tune/kernel/kernel.h"

/* The first sign of a float or a double in the code that is compiled, or NULL. */
const Token *widen_find_plain(const UserKernel *kernel);

/*
 * Adds the literals that it needs to the kernel's constants. It is NULL if the code looks at the
 * bits of a number, which would then mean something else. The text need not compile: that is for
 * the caller to try.
 */
char *widen_render(UserKernel *kernel);

#endif
