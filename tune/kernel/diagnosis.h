/* What a compiler said of a user's kernel, as lines that point into the user's file. */
#ifndef TUNE_KERNEL_DIAGNOSIS_H
#define TUNE_KERNEL_DIAGNOSIS_H

#include "tune/kernel/kernel.h"

/* "FILE:LINE: reason" for each line at fault, with the fix where it is a loss of precision. */
GPtrArray *diagnosis_of_log(const UserKernel *kernel, const char *log);

/* The same for literals that compile, but were rounded to a float or a double on the way. */
GPtrArray *diagnosis_of_literals(const UserKernel *kernel);

bool diagnosis_is_shared_memory(const char *log);

#endif
