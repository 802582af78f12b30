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
    const Id pointer = builder_pointer(builder, SpvStorageClassCrossWorkgroup, STEP_U32);
    const Id kernel = builder_id(builder);
    Id places[2];
    builder_begin_function(builder, kernel, WORDS(nothing, pointer), places);
    places[1] = builder_value(builder, SpvOpBitcast, pointer, WORDS(block));
    const Id index = spirv_thread_index(translator);
    for (int i = 0; i < 2; i++) {
        places[i] =
            builder_value(builder, SpvOpInBoundsPtrAccessChain, pointer, WORDS(places[i], index));
    }
    const Id word =
        builder_value(builder, SpvOpLoad, builder_type(builder, STEP_U32), WORDS(places[!writes]));
    builder_put(builder, SpvOpStore, WORDS(places[writes], word));
    builder_put(builder, SpvOpReturn, (Words){0});
    builder_put(builder, SpvOpFunctionEnd, (Words){0});
    Id ids[2];
    builder_add_text(
        builder, SECTION_MODEL, SpvOpEntryPoint, WORDS(SpvExecutionModelKernel, kernel),
        writes ? CONTROL_WRITER : CONTROL_READER, control_interface(translator, block, ids));
}

void control_define(Translator *translator, Id block, size_t words)
{
    Builder *builder = translator->builder;
    const Id length = builder_constant(builder, STEP_U64, words);
    const Id array =
        builder_declare(builder, SpvOpTypeArray, 0, WORDS(builder_type(builder, STEP_U32), length));
    const Id zeros = builder_declare(builder, SpvOpConstantNull, array, (Words){0});
    const Id pointer =
        builder_declare(builder, SpvOpTypePointer, 0, WORDS(SpvStorageClassCrossWorkgroup, array));
    builder_add(builder, SECTION_DECLARATIONS, SpvOpVariable,
                WORDS(pointer, block, SpvStorageClassCrossWorkgroup, zeros));
    builder_add_text(builder, SECTION_NAMES, SpvOpName, WORDS(block), CONTROL_VARIABLE, (Words){0});
    write_copier(translator, block, true);
    write_copier(translator, block, false);
}
