/*
 * Where a module's pointers may point. It follows casts, access chains, integer sums, phis,
 * selects, calls, and private variables with their copies, and takes no notice of order or of who
 * calls. It gives up on a pointer rather than take more than linear time.
 */
#ifndef REWRITE_SPIRV_POINTERS_H
#define REWRITE_SPIRV_POINTERS_H

#include "rewrite/spirv/layout.h"

enum {
    MOST_TARGETS = 8,
    NO_OFFSET = -1
};

typedef struct {
    Id base;    /* one of the kernel's parameters, or a variable */
    int field;  /* unless NO_OFFSET: it is the pointer at this byte of a struct passed by value */
    int offset; /* in a private base; else, or if it varies, NO_OFFSET */
} Target;

typedef struct {
    guint count;
    bool has_more; /* than fit */
    Target at[MOST_TARGETS];
} Targets;

typedef struct Pointers Pointers;

/* Of the kernel's functions, or with `everywhere` of all. */
Pointers *pointers_trace(const SpirvModule *module, Layouts *layouts, bool everywhere);
void pointers_free(Pointers *pointers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pointers, pointers_free)

/* None for a value that could not be traced. */
Targets pointers_targets(const Pointers *pointers, Id value);

#endif
