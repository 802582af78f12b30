/* An argument's bytes, in the formats of an assignment. */
#ifndef TUNE_KERNEL_ENCODE_H
#define TUNE_KERNEL_ENCODE_H

#include "tune/kernel/arguments.h"

/* An array is followed by this many NaNs, to show up a kernel that goes past its end. */
enum {
    ARGUMENT_GUARD = 1024
};

/* How its elements are held. */
typedef struct {
    ElementKind kind;
    Format format; /* of integers, only the size */
} Storage;

Storage storage_of(const Argument *argument, const Assignment *assignment);

bool storage_is_whole(const Storage *storage);

void storage_load(const Storage *storage, mpfr_ptr value, const guint8 *bytes, size_t index);

/* Makes its bytes and their guard, unless it has them. Each value is rounded once. */
bool argument_encode(Argument *argument, const Storage *storage, GError **error);

const guint8 *argument_bytes(const Argument *argument, const Storage *storage);

#endif
