/*
 * The plain floats and doubles of a user's kernel. They keep their type in the reference, which so
 * shares their rounding, and no comparison with it can show that error.
 */
#ifndef APPS_TUNE_PLAIN_H
#define APPS_TUNE_PLAIN_H

#include "apps/tune/kernel.h"
#include "reference/tolerance.h"

/* "FILE:LINE: reason" for the first whose rounding could exceed the tolerance, or NULL. */
char *plain_hidden_rounding(const UserKernel *kernel, const Tolerance *tolerance);

#endif
