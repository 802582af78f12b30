/* What a kernel's code says about its parameters, and about the memory that it writes. */
#ifndef REWRITE_USAGE_H
#define REWRITE_USAGE_H

#include "rewrite/type.h"

typedef struct {
    char *name;  /* "" if the code has none */
    size_t size; /* of a value; 0 for a pointer in SPIR-V, or if it is not known */
} UsedParameter;

/* Where some pointers come from, and what goes through them. */
typedef struct {
    int argument;               /* or -1 */
    size_t offset;              /* of the pointer, among that argument's bytes */
    char *variable;             /* of the module, or NULL */
    guint stores[FORMAT_COUNT]; /* how many instructions store each type, atomics too... */
    guint untyped_stores;       /* ...and how many store bits of no known type */
    const Format *declared;     /* what it points to, where the code has types */
    const Format *width; /* the integer as wide as a store of untyped bits, if there is one */
    bool loaded;         /* it is read as well, or changed by an atomic */
} Origin;

void origin_count_store(Origin *origin, const Format *type);
bool origin_has_stores(const Origin *origin);

typedef struct {
    GArray *parameters;  /* of UsedParameter */
    GArray *origins;     /* of Origin. The first stands for pointers that cannot be traced */
    char *obstacle;      /* why a replay would not be faithful, and what to do; or NULL */
    bool has_sub_groups; /* its results may depend on their size */
    bool has_atomics;
} Usage;

void usage_init(Usage *usage);
void usage_clear(Usage *usage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Usage, usage_clear)

/* Or NULL. */
const Origin *usage_find_origin(const Usage *usage, int argument, size_t offset,
                                const char *variable);

/* The index of an origin, which it adds if it is new. */
guint usage_origin(Usage *usage, int argument, size_t offset, const char *variable);

#endif
