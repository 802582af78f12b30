#include "rewrite/spirv/control.h"

#include "rewrite/control.h"

/* Before version 1.4, an entry point lists only its inputs and outputs. */
Words control_interface(const Translator *translator, Id block, Id ids[2])
{
    const bool lists_block = block && translator->module->words[HEADER_VERSION] >= SPIRV_1_4;
    ids[0] = block;
    ids[1] = translator->linear_id;
    return (Words){ids + !lists_block, (guint)lists_block + (translator->linear_id != 0)};
}

static void write_copier(Translator *translator, Id block, bool writes)
{
    Builder *builder = translator->builder;
    const Id nothing = builder_type(builder, STEP_VOID);
    const Id pointer = builder_pointer(builder, STORAGE_CROSS_WORKGROUP, STEP_U32);
    const Id type = builder_declare(builder, OP_TYPE_FUNCTION, 0, WORDS(nothing, pointer));
    const Id kernel = builder_value(builder, OP_FUNCTION, nothing, WORDS(0, type));
    Id places[2] = {builder_value(builder, OP_FUNCTION_PARAMETER, pointer, (Words){0})};
    builder_add(builder, SECTION_FUNCTIONS, OP_LABEL, WORDS(builder_id(builder)));
    places[1] = builder_value(builder, OP_BITCAST, pointer, WORDS(block));
    const Id index = spirv_thread_index(translator);
    for (int i = 0; i < 2; i++) {
        places[i] =
            builder_value(builder, OP_IN_BOUNDS_PTR_ACCESS_CHAIN, pointer, WORDS(places[i], index));
    }
    const Id word =
        builder_value(builder, OP_LOAD, builder_type(builder, STEP_U32), WORDS(places[!writes]));
    builder_add(builder, SECTION_FUNCTIONS, OP_STORE, WORDS(places[writes], word));
    builder_add(builder, SECTION_FUNCTIONS, OP_RETURN, (Words){0});
    builder_add(builder, SECTION_FUNCTIONS, OP_FUNCTION_END, (Words){0});
    Id ids[2];
    builder_add_text(builder, SECTION_MODEL, OP_ENTRY_POINT, WORDS(MODEL_KERNEL, kernel),
                     writes ? CONTROL_WRITER : CONTROL_READER,
                     control_interface(translator, block, ids));
}

void control_define(Translator *translator, Id block, size_t words)
{
    Builder *builder = translator->builder;
    const Id length = builder_constant(builder, STEP_U64, words);
    const Id array =
        builder_declare(builder, OP_TYPE_ARRAY, 0, WORDS(builder_type(builder, STEP_U32), length));
    const Id zeros = builder_declare(builder, OP_CONSTANT_NULL, array, (Words){0});
    const Id pointer =
        builder_declare(builder, OP_TYPE_POINTER, 0, WORDS(STORAGE_CROSS_WORKGROUP, array));
    builder_add(builder, SECTION_DECLARATIONS, OP_VARIABLE,
                WORDS(pointer, block, STORAGE_CROSS_WORKGROUP, zeros));
    builder_add_text(builder, SECTION_NAMES, OP_NAME, WORDS(block), CONTROL_VARIABLE, (Words){0});
    write_copier(translator, block, true);
    write_copier(translator, block, false);
}
