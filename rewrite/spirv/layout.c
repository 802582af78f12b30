#include "rewrite/spirv/layout.h"

const TypeLayout *spirv_layout(Layouts *layouts, const Instruction *type)
{
    static const TypeLayout unknown = {.alignment = 1};
    const TypeLayout *layout = g_hash_table_lookup(layouts, type);
    return layout ? layout : &unknown;
}

static TypeLayout *new_layout(size_t size, size_t alignment, const Format *element)
{
    const TypeLayout layout = {MIN(size, LAYOUT_HUGE), CLAMP(alignment, 1, LAYOUT_HUGE), element};
    return g_memdup2(&layout, sizeof layout);
}

static size_t align(size_t offset, size_t alignment)
{
    return MIN((offset + alignment - 1) / alignment * alignment, LAYOUT_HUGE);
}

static TypeLayout *lay_out_struct(const SpirvModule *module, Layouts *layouts,
                                  const Instruction *type)
{
    const guint members = type->count - 2;
    TypeLayout *layout = g_malloc0(sizeof *layout + members * sizeof *layout->offsets);
    layout->alignment = 1;
    for (guint i = 0; i < members; i++) {
        const TypeLayout *member = spirv_layout(layouts, spirv_operand(module, type, 2 + i));
        const size_t alignment =
            spirv_is(module, type->result, MARK_PACKED) ? 1 : member->alignment;
        layout->offsets[i] = align(layout->size, alignment);
        layout->size = layout->offsets[i] + member->size;
        layout->alignment = MAX(layout->alignment, alignment);
        layout->element = i == 0 || layout->element == member->element ? member->element : NULL;
    }
    layout->size = align(layout->size, layout->alignment);
    return layout;
}

static TypeLayout *lay_out_row(const SpirvModule *module, Layouts *layouts, const Instruction *type)
{
    const TypeLayout *part = spirv_layout(layouts, spirv_operand(module, type, 2));
    if (type->op == SpvOpTypeVector) {
        const size_t size = part->size * (word_at(type, 3) == 3 ? 4 : word_at(type, 3));
        return new_layout(size, size, part->element);
    }
    uint64_t count = 0;
    const bool is_known = spirv_constant(module, word_at(type, 3), &count);
    return new_layout(is_known ? part->size * MIN(count, LAYOUT_HUGE) : 0, part->alignment,
                      part->element);
}

static TypeLayout *lay_out(const SpirvModule *module, Layouts *layouts, const Instruction *type)
{
    const guint bits = word_at(type, 2);
    switch (type->op) {
    case SpvOpTypeBool:
        return new_layout(1, 1, TYPE(U8));
    case SpvOpTypeInt:
        return new_layout(bits / 8, bits / 8, format_sized(NUMBER_SIGNED, bits / 8));
    case SpvOpTypeFloat: /* a fourth word names another encoding than IEEE's */
        return new_layout(bits / 8, bits / 8,
                          type->count > 3 && bits == 16 ? TYPE(BF16)
                                                        : format_sized(NUMBER_FLOAT, bits / 8));
    case SpvOpTypePointer:
        return new_layout(sizeof(uint64_t), sizeof(uint64_t), TYPE(U64));
    case SpvOpTypeVector:
    case SpvOpTypeArray:
        return lay_out_row(module, layouts, type);
    case SpvOpTypeStruct:
        return lay_out_struct(module, layouts, type);
    default:
        return NULL;
    }
}

Layouts *spirv_layouts(const SpirvModule *module)
{
    Layouts *layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    /* Pointers go first, since a struct may hold one that is declared after it. */
    for (int pointers = 1; pointers >= 0; pointers--) {
        for (Instruction *at = module->first; at < module->end; at++) {
            TypeLayout *layout =
                (at->op == SpvOpTypePointer) == pointers ? lay_out(module, layouts, at) : NULL;
            if (layout) {
                g_hash_table_insert(layouts, at, layout);
            }
        }
    }
    return layouts;
}
