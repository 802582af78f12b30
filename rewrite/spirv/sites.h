/* Describes the floating-point instructions that a SPIR-V kernel can reach as a Graph. */
#ifndef REWRITE_SPIRV_SITES_H
#define REWRITE_SPIRV_SITES_H

#include "rewrite/graph.h"
#include "rewrite/spirv/module.h"

enum {
    MOST_LANES = 16
};

/* One lane of a value: an input, or the instruction that a call stands for. */
typedef struct {
    Id id;
    guint lane;
} Handle;

static inline uint64_t handle_pack(Id id, guint lane)
{
    return (uint64_t)id * MOST_LANES + lane;
}

static inline Handle handle_unpack(uint64_t handle)
{
    return (Handle){(Id)(handle / MOST_LANES), (guint)(handle % MOST_LANES)};
}

/* The handles of an atomic addition's inputs, which no value has, since 0 is no id. */
enum {
    ATOMIC_SUM,
    ATOMIC_TERM,
};

enum {
    ATOMIC_VALUE_WORD = 6 /* after its pointer, its scope and its memory semantics */
};

/* A site's `place` is its instruction's first word. */
bool spirv_find_sites(const SpirvModule *module, Graph *graph, GError **error);

#endif
