/* The compiler for a device, as a command: NVRTC, hipRTC, or the system's C++ compiler. */
#ifndef DEVICE_TOOLCHAIN_H
#define DEVICE_TOOLCHAIN_H

#include "device/program.h"
#include "device/target.h"

typedef struct {
    Target target;
    GStrv command;  /* the compiler, and the options that never change */
    char *version;  /* for people */
    char *identity; /* changes whenever the same command could give other code */
} Toolchain;

/* Needs no device. Fails if the compiler is missing or does not start. */
Toolchain *toolchain_open(const char *backend, const char *architecture, GError **error);
void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)

/* The whole text to compile. */
char *toolchain_source(const Toolchain *toolchain, const Program *program);

/* The command, to be run in the folder that holds the embedded files. */
GStrv toolchain_command(const Toolchain *toolchain, const Program *program, const char *source,
                        const char *output);

#endif
