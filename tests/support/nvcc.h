/* NVIDIA's own compiler and assembler. Without them a test is skipped, or fails as rig.h says. */
#ifndef TESTS_SUPPORT_NVCC_H
#define TESTS_SUPPORT_NVCC_H

#include <glib.h>

/* A file of the source tree, with two options. */
GBytes *nvcc_ptx(const char *path, const char *architecture, const char *option);

/* Fails unless ptxas takes it. `about` is for the message. */
void nvcc_assemble(GBytes *ptx, const char *architecture, const char *about);

#endif
