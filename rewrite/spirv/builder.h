/* Makes SPIR-V: instructions, and the types, constants and capabilities that they need. */
#ifndef REWRITE_SPIRV_BUILDER_H
#define REWRITE_SPIRV_BUILDER_H

#include "rewrite/spirv/module.h"
#include "rewrite/steps.h"

typedef struct {
    const uint32_t *at;
    guint count;
} Words;

#define WORDS(...)                                                                                 \
    ((Words){(const uint32_t[]){__VA_ARGS__},                                                      \
             sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})

/* The parts of a module, in their order. */
typedef enum {
    SECTION_CAPABILITIES,
    SECTION_IMPORTS,
    SECTION_MODEL,
    SECTION_MODES,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_DECLARATIONS,
    SECTION_FUNCTIONS,
    SECTION_COUNT
} Section;

typedef struct {
    GArray *sections[SECTION_COUNT];
    GHashTable *declared; /* from an instruction's words, less its result, to that result */
    Id bound;
    Id types[STEP_F64 + 1];
} Builder;

/* It makes ids that the module lacks, and uses the module's types, which the caller must copy. */
void builder_init(Builder *builder, const SpirvModule *module);
void builder_clear(Builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static inline Id builder_id(Builder *builder)
{
    return builder->bound++;
}

/* An instruction whose operands are the head and then the tail. */
void builder_join(Builder *builder, Section section, SpvOp op, Words head, Words tail);
void builder_add(Builder *builder, Section section, SpvOp op, Words operands);

/* One with a string between them. */
void builder_add_text(Builder *builder, Section section, SpvOp op, Words head, const char *text,
                      Words tail);

/* One in a function, with a new result. */
Id builder_value(Builder *builder, SpvOp op, Id type, Words operands);

/* One in a function, with no result. */
static inline void builder_put(Builder *builder, SpvOp op, Words operands)
{
    builder_add(builder, SECTION_FUNCTIONS, op, operands);
}

/* Begins a function and its first block. `types` are its result's and then its parameters'. */
void builder_begin_function(Builder *builder, Id function, Words types, Id *parameters);

/* These add each thing once. A type has 0 for its `type`. */
void builder_require(Builder *builder, uint32_t capability);
Id builder_declare(Builder *builder, SpvOp op, Id type, Words operands);
Id builder_type(Builder *builder, StepType type);
Id builder_pointer(Builder *builder, uint32_t storage, StepType type);
Id builder_constant(Builder *builder, StepType type, uint64_t bits);

GBytes *builder_finish(const Builder *builder, uint32_t version, uint32_t generator);

#endif
