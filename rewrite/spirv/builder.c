#include "rewrite/spirv/builder.h"

#include <string.h>

static GBytes *key_of(SpvOp op, Id type, Words operands)
{
    const size_t count = operands.count + 2;
    uint32_t *key = g_new(uint32_t, count);
    key[0] = op;
    key[1] = type;
    for (guint i = 0; i < operands.count; i++) {
        key[i + 2] = operands.at[i];
    }
    return g_bytes_new_take(key, count * sizeof *key);
}

static void remember(Builder *builder, GBytes *key, Id id)
{
    g_hash_table_insert(builder->declared, key, g_memdup2(&id, sizeof id));
}

void builder_init(Builder *builder, const SpirvModule *module)
{
    *builder = (Builder){.declared = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                           (GDestroyNotify)g_bytes_unref, g_free),
                         .bound = module->bound};
    for (int i = 0; i < SECTION_COUNT; i++) {
        builder->sections[i] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    }
    for (const Instruction *at = module->first; at < module->end && !at->function; at++) {
        if (op_is_among(at->op, SpvOpTypeVoid, SpvOpTypeFunction)) {
            remember(builder, key_of(at->op, 0, (Words){at->words + 2, at->count - 2}), at->result);
        }
    }
}

void builder_clear(Builder *builder)
{
    for (int i = 0; i < SECTION_COUNT; i++) {
        g_array_unref(builder->sections[i]);
    }
    g_hash_table_unref(builder->declared);
}

void builder_join(Builder *builder, Section section, SpvOp op, Words head, Words tail)
{
    GArray *words = builder->sections[section];
    const uint32_t first = (1 + head.count + tail.count) << 16 | op;
    g_array_append_val(words, first);
    g_array_append_vals(words, head.at, head.count);
    g_array_append_vals(words, tail.at, tail.count);
}

void builder_add(Builder *builder, Section section, SpvOp op, Words operands)
{
    builder_join(builder, section, op, operands, (Words){0});
}

void builder_add_text(Builder *builder, Section section, SpvOp op, Words head, const char *text,
                      Words tail)
{
    const size_t size = strlen(text) + 1;
    const guint count = head.count + (guint)((size + 3) / sizeof(uint32_t));
    g_autofree uint32_t *words = g_new0(uint32_t, count);
    memcpy(words, head.at, head.count * sizeof *words);
    memcpy(words + head.count, text, size);
    builder_join(builder, section, op, (Words){words, count}, tail);
}

Id builder_value(Builder *builder, SpvOp op, Id type, Words operands)
{
    const Id id = builder_id(builder);
    builder_join(builder, SECTION_FUNCTIONS, op, WORDS(type, id), operands);
    return id;
}

void builder_begin_function(Builder *builder, Id function, Words types, Id *parameters)
{
    const Id type = builder_declare(builder, SpvOpTypeFunction, 0, types);
    builder_put(builder, SpvOpFunction, WORDS(types.at[0], function, 0, type));
    for (guint i = 1; i < types.count; i++) {
        parameters[i - 1] = builder_value(builder, SpvOpFunctionParameter, types.at[i], (Words){0});
    }
    builder_put(builder, SpvOpLabel, WORDS(builder_id(builder)));
}

void builder_require(Builder *builder, uint32_t capability)
{
    if (g_hash_table_insert(builder->declared, key_of(SpvOpCapability, capability, (Words){0}),
                            NULL)) {
        builder_add(builder, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
    }
}

Id builder_declare(Builder *builder, SpvOp op, Id type, Words operands)
{
    g_autoptr(GBytes) key = key_of(op, type, operands);
    const Id *known = g_hash_table_lookup(builder->declared, key);
    if (known) {
        return *known;
    }
    const Id id = builder_id(builder);
    builder_join(builder, SECTION_DECLARATIONS, op, type ? WORDS(type, id) : WORDS(id), operands);
    remember(builder, g_steal_pointer(&key), id);
    return id;
}

static Id declare_type(Builder *builder, StepType type)
{
    switch (type) {
    case STEP_VOID:
        return builder_declare(builder, SpvOpTypeVoid, 0, (Words){0});
    case STEP_BOOL:
        return builder_declare(builder, SpvOpTypeBool, 0, (Words){0});
    case STEP_U32:
        return builder_declare(builder, SpvOpTypeInt, 0, WORDS(32, 0));
    case STEP_U64:
        builder_require(builder, SpvCapabilityInt64);
        return builder_declare(builder, SpvOpTypeInt, 0, WORDS(64, 0));
    case STEP_F32:
        return builder_declare(builder, SpvOpTypeFloat, 0, WORDS(32));
    default:
        builder_require(builder, SpvCapabilityFloat64);
        return builder_declare(builder, SpvOpTypeFloat, 0, WORDS(64));
    }
}

Id builder_type(Builder *builder, StepType type)
{
    if (!builder->types[type]) {
        builder->types[type] = declare_type(builder, type);
    }
    return builder->types[type];
}

Id builder_pointer(Builder *builder, uint32_t storage, StepType type)
{
    return builder_declare(builder, SpvOpTypePointer, 0,
                           WORDS(storage, builder_type(builder, type)));
}

Id builder_constant(Builder *builder, StepType type, uint64_t bits)
{
    const Id id = builder_type(builder, type);
    if (type == STEP_BOOL) {
        return builder_declare(builder, bits ? SpvOpConstantTrue : SpvOpConstantFalse, id,
                               (Words){0});
    }
    const uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return builder_declare(builder, SpvOpConstant, id,
                           (Words){halves, type == STEP_U64 || type == STEP_F64 ? 2 : 1});
}

GBytes *builder_finish(const Builder *builder, uint32_t version, uint32_t generator)
{
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, version, generator, builder->bound};
    GArray *words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(words, header, HEADER_WORDS);
    for (int i = 0; i < SECTION_COUNT; i++) {
        g_array_append_vals(words, builder->sections[i]->data, builder->sections[i]->len);
    }
    const size_t size = words->len * sizeof(uint32_t);
    return g_bytes_new_take(g_array_free(words, FALSE), size);
}
