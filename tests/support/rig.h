/* A device for a test: the one that $FPMAP_TEST_DEVICE names, or the first GPU, or else the CPU. */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "device/device.h"
#include "device/toolchain.h"
#include "formats/format.h"

typedef struct {
    Device device;
    Toolchain *toolchain;
} Rig;

DeviceInfo rig_device_info(void);

/* Opened on first use, and kept. */
Rig *rig_get(void);

/* The text of a kernel file in the source tree, after the declaration of `real` as a format. */
Program *rig_program(const char *path, const Format *format, CompileModes modes);

/* Builds and loads a program, and keeps it. Returns one of its kernels. */
void *rig_kernel(Program *program, const char *name);

/*
 * The compiler for a GPU that need not be here. Without it or its disassembler the test is skipped,
 * or with $FPMAP_TEST_TOOLKITS set, fails.
 */
Toolchain *rig_cross_toolchain(const char *architecture);

Format format_named(const char *name);

#endif
