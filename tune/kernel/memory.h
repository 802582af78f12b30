/* A kernel's arguments on a device. The members of structs are packed there, and apart on the host.
 */
#ifndef TUNE_KERNEL_MEMORY_H
#define TUNE_KERNEL_MEMORY_H

#include "device/device.h"
#include "tune/kernel/encode.h"
#include "tune/kernel/layout.h"

/* One Buffer. */
typedef struct {
    const guint8 *bytes; /* on the host */
    guint8 *packed;      /* the same, if they had to be made */
    size_t size;         /* with the guard */
    void *memory;
    void *pristine; /* a copy of an array that the kernel may write */
} Placed;

typedef struct {
    Device *device;
    const Signature *signature;
    const GArray *arguments;
    const Assignment *assignment;

    Placed *placed;
    Layout *layout; /* if there are structs */
    void **slots;   /* as a Launch takes them */
} Memory;

/* Fills in all but the first four members. The arguments have been encoded. */
bool memory_place(Memory *memory, const Program *program, GError **error);
void memory_clear(Memory *memory);

/* Of the arrays that the kernel may write. */
bool memory_save(const Memory *memory, GError **error);
bool memory_restore(const Memory *memory, GError **error);

/* An argument's scalars and its guard, as they now are. The caller frees them. */
guint8 *memory_fetch(const Memory *memory, guint argument, GError **error);

#endif
