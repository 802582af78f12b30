#include "rewrite/spirv/atomic.h"

#include "rewrite/spirv/sites.h"

/* The words of OpAtomicFAddEXT. */
enum {
    POINTER_WORD = 3,
    SCOPE_WORD,
    SEMANTICS_WORD,
};

AtomicCall atomic_call(Translator *translator, const Site *site, const Instruction *instruction)
{
    const Id function = builder_id(translator->builder);
    builder_put(translator->builder, SpvOpFunctionCall,
                WORDS(instruction->type, instruction->result, function,
                      word_at(instruction, POINTER_WORD), word_at(instruction, ATOMIC_VALUE_WORD),
                      translator->control, translator->state));
    return (AtomicCall){site, instruction, function};
}

static StepType word_type(const Translator *translator, const AtomicCall *call)
{
    const StepId sum = g_array_index(call->site->results, StepId, 0);
    return steps_at(translator->steps, sum)->type == STEP_F64 ? STEP_U64 : STEP_U32;
}

/* Takes the parameters that atomic_call passes, and gives the cell as a pointer to an integer. */
static Id write_head(Translator *translator, const AtomicCall *call)
{
    Builder *builder = translator->builder;
    const Instruction *atomic = call->instruction;
    const Instruction *pointer = spirv_type_of(translator->module, word_at(atomic, POINTER_WORD));
    const Id control = builder_pointer(builder, SpvStorageClassCrossWorkgroup, STEP_U32);
    const Id state = builder_pointer(builder, SpvStorageClassFunction, STEP_U64);
    Id given[4];
    builder_begin_function(builder, call->function,
                           WORDS(atomic->type, pointer->result, atomic->type, control, state),
                           given);
    translator->atomic_inputs[ATOMIC_TERM] = given[1];
    translator->control = given[2];
    translator->state = given[3];
    return builder_value(builder, SpvOpBitcast,
                         builder_pointer(builder, word_at(pointer, 2), word_type(translator, call)),
                         WORDS(given[0]));
}

/* One attempt, which is true if it succeeded. What the cell held is left as ATOMIC_SUM. */
static Id write_attempt(Translator *translator, const AtomicCall *call, Id cell)
{
    Builder *builder = translator->builder;
    const Instruction *atomic = call->instruction;
    const Id word = builder_type(builder, word_type(translator, call));
    const Id scope = word_at(atomic, SCOPE_WORD);
    const Id relaxed = builder_constant(builder, STEP_U32, SpvMemorySemanticsMaskNone);
    const Id seen = builder_value(builder, SpvOpAtomicLoad, word, WORDS(cell, scope, relaxed));
    translator->atomic_inputs[ATOMIC_SUM] =
        builder_value(builder, SpvOpBitcast, atomic->type, WORDS(seen));
    spirv_translate(translator, call->site->steps);
    const Id sum = spirv_step_value(translator, g_array_index(call->site->results, StepId, 0));
    const Id bits = builder_value(builder, SpvOpBitcast, word, WORDS(sum));
    const Id found =
        builder_value(builder, SpvOpAtomicCompareExchange, word,
                      WORDS(cell, scope, word_at(atomic, SEMANTICS_WORD), relaxed, bits, seen));
    return builder_value(builder, SpvOpIEqual, builder_type(builder, STEP_BOOL),
                         WORDS(found, seen));
}

void atomic_write_function(Translator *translator, const AtomicCall *call)
{
    Builder *builder = translator->builder;
    const Id attempt = builder_id(builder);
    const Id done = builder_id(builder);
    if (word_type(translator, call) == STEP_U64) {
        builder_require(builder, SpvCapabilityInt64Atomics);
    }
    const Id cell = write_head(translator, call);
    builder_put(builder, SpvOpBranch, WORDS(attempt));
    builder_put(builder, SpvOpLabel, WORDS(attempt));
    const Id succeeded = write_attempt(translator, call, cell);
    builder_put(builder, SpvOpBranchConditional, WORDS(succeeded, done, attempt));
    builder_put(builder, SpvOpLabel, WORDS(done));
    builder_put(builder, SpvOpReturnValue, WORDS(translator->atomic_inputs[ATOMIC_SUM]));
    builder_put(builder, SpvOpFunctionEnd, (Words){0});
}
