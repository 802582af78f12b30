/*
 * Where the members of a kernel's structs are. That depends on the formats and on the user's
 * alignas, so the compiler is asked: each program has a small kernel that reports it.
 */
#ifndef TUNE_KERNEL_LAYOUT_H
#define TUNE_KERNEL_LAYOUT_H

#include "device/device.h"
#include "tune/kernel/parameters.h"

/* In bytes. There is one for each Buffer, and after those one for each Parameter. */
typedef struct {
    guint64 size;   /* of a buffer's element */
    guint64 offset; /* of a parameter's first scalar in it, or of the pointer to a buffer */
    guint64 strides[PARAMETER_DIMENSIONS];
} Layout;

/* Adds that kernel, if there are structs. */
void layout_add_kernel(Program *program, const Signature *signature);

/* Runs it. With no structs it leaves `layout` NULL. */
bool layout_ask(Layout **layout, Device *device, const Program *program, const Signature *signature,
                GError **error);

static inline const Layout *layout_of_parameter(const Layout *layout, const Signature *signature,
                                                guint index)
{
    return &layout[signature->buffers->len + index];
}

#endif
