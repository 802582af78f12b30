/* `fpmap tune` on a small kernel. */
#ifndef TESTS_SUPPORT_TUNE_H
#define TESTS_SUPPORT_TUNE_H

#include "tests/support/invoke.h"

#define TUNE_ARRAYS "--arg", "x=random:64:1:2", "--arg", "y=zeros:64"

/* Tunes the k.cu of a folder, on 64 threads. */
Outcome tune_in(const char *folder, const char *const *more, int status);

/* Tunes k(const real *x, real *y) with this body, whose line is 3, on 64 threads numbered by i. */
Outcome tune(const char *body, const char *const *more, int status);

/* The candidates by their types, and the last reference as "reference". */
json_t *tune_results(const Outcome *outcome);

#endif
