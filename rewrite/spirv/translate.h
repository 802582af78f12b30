/* Steps as SPIR-V instructions. They never split a block, so every OpPhi stays right. */
#ifndef REWRITE_SPIRV_TRANSLATE_H
#define REWRITE_SPIRV_TRANSLATE_H

#include "rewrite/graph.h"
#include "rewrite/spirv/builder.h"

typedef struct {
    const SpirvModule *module;
    Builder *builder;
    const Steps *steps;
    Id *values; /* of each step; zeros at first */

    /* In the function that is being written: pointers to the control block and to SLOT_RANDOM. */
    Id control;
    Id state;

    /* What the steps have needed, or 0. */
    Id standard;  /* the import of OpenCL.std */
    Id linear_id; /* the built-in variable */
    Id set_flag;  /* the function */

    Id atomic_inputs[2]; /* in an atomic's function: the values of ATOMIC_SUM and ATOMIC_TERM */
} Translator;

void spirv_translate(Translator *translator, StepRange range);

/* Loads the work-item's place in the launch, a U64. */
Id spirv_thread_index(Translator *translator);

/* The value of a step that has been translated. */
Id spirv_step_value(Translator *translator, StepId id);

/*
 * Writes a site's steps in place of its instruction and gives their results its id, or for
 * ROLE_OPERANDS writes them before it.
 */
void spirv_translate_site(Translator *translator, const Site *site, const Instruction *instruction);

/* After the last function: adds any that the steps call. */
void spirv_translate_finish(Translator *translator);

#endif
