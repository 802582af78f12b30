/* What a compiler said of a user's kernel, as lines that point into the user's file. */
#ifndef TUNE_KERNEL_DIAGNOSIS_H
#define TUNE_KERNEL_DIAGNOSIS_H

#include "tune/kernel/kernel.h"

/* "FILE:LINE: reason" for each line at fault, with a remedy where one is known. */
GPtrArray *diagnosis_of_log(const UserKernel *kernel, const char *log);

/* Whether it needs more shared, constant or parameter memory than a GPU has. */
bool diagnosis_is_out_of_memory(const char *log);

#endif
