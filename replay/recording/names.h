/* Kernels' names as people write them, though C++ and Numba mangle them. */
#ifndef REPLAY_RECORDING_NAMES_H
#define REPLAY_RECORDING_NAMES_H

#include "core/fault.h"

/* "solver::step" for _ZN6solver4stepIfEEvPT_. Any name that is not a function's stays as it is. */
char *names_plain(const char *kernel);

/*
 * `patterns` has commas between, and * and ? as in a shell. One must match the name as it is, or
 * the plain name with or without its namespaces, or a class in the name of a SYCL kernel.
 */
bool names_match(const char *patterns, const char *kernel);

#endif
