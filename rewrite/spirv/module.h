/*
 * A SPIR-V module, cut into instructions and seen from one kernel or from all. Nothing here reads
 * out of bounds, whatever the code says: a word that is not there is 0, and an id that nothing
 * defines is an OpNop without words.
 */
#ifndef REWRITE_SPIRV_MODULE_H
#define REWRITE_SPIRV_MODULE_H

#include <stdint.h>

#include "core/fault.h"
#include "rewrite/spirv/opcodes.h"

typedef uint32_t Id;

typedef struct {
    const uint32_t *words; /* the first holds the count and the opcode */
    guint count;
    SpvOp op;
    Id type;     /* of the result, or 0 */
    Id result;   /* or 0 */
    Id function; /* that it is part of, or 0 */
} Instruction;

typedef enum {
    MARK_BY_VALUE = 1 << 0,
    MARK_PACKED = 1 << 1,
    MARK_ROUNDING_MODE = 1 << 2,
    MARK_HOST_ACCESS = 1 << 3,
    MARK_OPENCL_SET = 1 << 4, /* the import of OpenCL.std */
    MARK_DEBUG_SET = 1 << 5,  /* that of instructions which do nothing */
    MARK_HAS_BODY = 1 << 6,
    MARK_REACHED = 1 << 7, /* a wanted kernel's function, or one that it can call */
    MARK_KERNEL = 1 << 8,  /* the former */
} Mark;

/* What the module says about an id. */
typedef struct {
    const Instruction *definition;
    const char *name; /* or an OpString's text: one line of UTF-8, cut if it is very long */
    guint marks;
    guint built_in; /* 0, which is none that a kernel can have, for any other id */
} Facts;

typedef struct {
    uint32_t *words; /* in the host's byte order */
    Instruction *first;
    Instruction *end;
    Id bound;
    Facts *facts;
    GStringChunk *names;

    const Instruction *kernel; /* its OpFunction; NULL if the whole module is wanted */
    GPtrArray *entry_points;   /* of the wanted kernels */
    GPtrArray *reached;        /* OpFunctions, each after the first that calls it */
} SpirvModule;

/* `kernel` is NULL for all. The module must be cleared even if this fails. */
bool spirv_read(SpirvModule *module, GBytes *code, const char *kernel, GError **error);
void spirv_clear(SpirvModule *module);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpirvModule, spirv_clear)

static inline uint32_t word_at(const Instruction *instruction, guint index)
{
    return index < instruction->count ? instruction->words[index] : 0;
}

static inline bool op_is_among(SpvOp op, SpvOp first, SpvOp last)
{
    return op >= first && op <= last;
}

/* The string that starts at that word, or "" if it has no end. */
const char *spirv_string(const Instruction *instruction, guint index);

static inline const Facts *spirv_facts(const SpirvModule *module, Id id)
{
    return &module->facts[id < module->bound ? id : 0];
}

static inline bool spirv_is(const SpirvModule *module, Id id, Mark mark)
{
    return spirv_facts(module, id)->marks & mark;
}

const Instruction *spirv_find(const SpirvModule *module, Id id);

/* The definition of the id in that word, and that of a value's type. */
const Instruction *spirv_operand(const SpirvModule *module, const Instruction *instruction,
                                 guint index);
const Instruction *spirv_type_of(const SpirvModule *module, Id value);

/* False if the id is no scalar constant. */
bool spirv_constant(const SpirvModule *module, Id id, uint64_t *bits);

/* Which function of OpenCL.std the instruction calls, or -1. */
int spirv_standard_call(const SpirvModule *module, const Instruction *instruction);

const char *spirv_function_name(const SpirvModule *module, Id function);

/* A function's parameters follow its OpFunction. */
guint spirv_parameter_count(const SpirvModule *module, const Instruction *function);

/* Sets an error that says where the code is damaged, and is false. */
bool spirv_refuse(const SpirvModule *module, const Instruction *instruction, const char *problem,
                  GError **error);

#endif
