#include "rewrite/spirv/module.h"

#include <string.h>

void spirv_clear(SpirvModule *module)
{
    g_free(module->words);
    g_free(module->first);
    g_free(module->facts);
    g_clear_pointer(&module->names, g_string_chunk_free);
    g_clear_pointer(&module->entry_points, g_ptr_array_unref);
    g_clear_pointer(&module->reached, g_ptr_array_unref);
}

const char *spirv_string(const Instruction *instruction, guint index)
{
    if (index >= instruction->count) {
        return "";
    }
    const char *text = (const char *)(instruction->words + index);
    return memchr(text, 0, (instruction->count - index) * sizeof(uint32_t)) ? text : "";
}

const Instruction *spirv_find(const SpirvModule *module, Id id)
{
    static const Instruction nothing = {.op = SpvOpNop};
    const Instruction *definition = spirv_facts(module, id)->definition;
    return definition ? definition : &nothing;
}

const Instruction *spirv_operand(const SpirvModule *module, const Instruction *instruction,
                                 guint index)
{
    return spirv_find(module, word_at(instruction, index));
}

const Instruction *spirv_type_of(const SpirvModule *module, Id value)
{
    return spirv_find(module, spirv_find(module, value)->type);
}

bool spirv_constant(const SpirvModule *module, Id id, uint64_t *bits)
{
    const Instruction *constant = spirv_find(module, id);
    *bits = word_at(constant, 3) | (uint64_t)word_at(constant, 4) << 32;
    return constant->op == SpvOpConstant || constant->op == SpvOpConstantNull;
}

int spirv_standard_call(const SpirvModule *module, const Instruction *instruction)
{
    const bool is_standard = instruction->op == SpvOpExtInst &&
                             spirv_is(module, word_at(instruction, 3), MARK_OPENCL_SET);
    return is_standard ? (int)MIN(word_at(instruction, 4), G_MAXUINT16) : -1;
}

guint spirv_parameter_count(const SpirvModule *module, const Instruction *function)
{
    return spirv_operand(module, function, 4)->count - 3;
}

bool spirv_refuse(const SpirvModule *module, const Instruction *instruction, const char *problem,
                  GError **error)
{
    return FAIL(
        error, FAULT_INPUT,
        "the SPIR-V is damaged: the instruction at word %td (opcode %u) %s; record it again",
        instruction->words - module->words, instruction->op, problem);
}

const char *spirv_function_name(const SpirvModule *module, Id function)
{
    const char *name = spirv_facts(module, function)->name;
    return name ? name : "an unnamed function";
}
