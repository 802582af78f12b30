#include "rewrite/spirv/lines.h"

#include <string.h>

enum {
    DEEPEST_INLINING = 32
};

static guint debug_opcode(const SpirvModule *module, const Instruction *instruction)
{
    const bool is_debug = instruction->op == SpvOpExtInst &&
                          spirv_is(module, word_at(instruction, 3), MARK_DEBUG_SET);
    return is_debug ? word_at(instruction, 4) : 0;
}

/* The source should be a DebugSource, but DPC++ gives DebugLine the OpString itself. */
static SourceLine line_in(const SpirvModule *module, Id source, uint64_t line)
{
    const Instruction *definition = spirv_find(module, source);
    const char *file =
        spirv_facts(module, definition->op == SpvOpString ? source : word_at(definition, 5))->name;
    return file && line ? (SourceLine){file, (guint)line} : (SourceLine){0};
}

void spirv_follow_lines(const SpirvModule *module, LineCursor *cursor,
                        const Instruction *instruction)
{
    const guint debug = debug_opcode(module, instruction);
    uint64_t line = 0;
    if (instruction->op == SpvOpLabel) {
        *cursor = (LineCursor){0};
    } else if (instruction->op == SpvOpLine) {
        cursor->own = line_in(module, word_at(instruction, 1), word_at(instruction, 2));
    } else if (debug == NonSemanticShaderDebugInfo100DebugLine &&
               spirv_constant(module, word_at(instruction, 6), &line)) {
        cursor->own = line_in(module, word_at(instruction, 5), line);
    } else if (debug == NonSemanticShaderDebugInfo100DebugNoLine ||
               instruction->op == SpvOpNoLine) {
        cursor->own = (SourceLine){0};
    } else if (debug == NonSemanticShaderDebugInfo100DebugScope ||
               debug == NonSemanticShaderDebugInfo100DebugNoScope) {
        cursor->inlined_at = word_at(instruction, 6);
    }
}

static bool is_in_library(SourceLine where)
{
    return where.file &&
           (strstr(where.file, "/include/sycl/") || strstr(where.file, "/include/c++/"));
}

/* A DebugInlinedAt of DPC++'s has a line, a column, a scope, and any further DebugInlinedAt. */
SourceLine spirv_source_line(const SpirvModule *module, const LineCursor *cursor)
{
    SourceLine where = cursor->own;
    const Instruction *call = spirv_find(module, cursor->inlined_at);
    for (int depth = 0; depth < DEEPEST_INLINING && is_in_library(where); depth++) {
        uint64_t line = 0;
        if (spirv_operand(module, call, 6)->op != SpvOpConstant ||
            !spirv_constant(module, word_at(call, 5), &line)) {
            break;
        }
        const Instruction *scope = spirv_operand(module, call, 7);
        where = line_in(
            module,
            word_at(scope, debug_opcode(module, scope) == NonSemanticShaderDebugInfo100DebugFunction
                               ? 7
                               : 5),
            line);
        call = spirv_operand(module, call, 8);
    }
    return where.file && !is_in_library(where) ? where : cursor->own;
}
