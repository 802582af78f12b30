/* How OpenCL lays a module's types out in memory. */
#ifndef REWRITE_SPIRV_LAYOUT_H
#define REWRITE_SPIRV_LAYOUT_H

#include "rewrite/spirv/module.h"
#include "rewrite/type.h"

/* Sizes and offsets stop growing here, so that no sum or product of two of them overflows. */
enum {
    LAYOUT_HUGE = 1 << 30
};

typedef struct {
    size_t size; /* 0 if it is not known */
    size_t alignment;
    const Format *element; /* if it is made of one type throughout */
    size_t offsets[];      /* of a struct's members */
} TypeLayout;

typedef GHashTable Layouts;

Layouts *spirv_layouts(const SpirvModule *module);

/* Anything that is no type has a size of 0. */
const TypeLayout *spirv_layout(Layouts *layouts, const Instruction *type);

#endif
