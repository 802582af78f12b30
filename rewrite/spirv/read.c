/* From bytes to a SpirvModule. It checks what the rest of this folder relies on, and no more. */
#include <string.h>

#include "core/text.h"
#include "rewrite/spirv/module.h"

enum {
    MOST_MEBIBYTES = 256,
    USUAL_BOUND = 1 << 22, /* what every consumer must take; more only if the code is as long */
    MOST_OPERANDS = 65000, /* of what the writer adds to, which must stay under 2^16 words */
    LONGEST_NAME = 1024,
    KERNELS_TO_NAME = 8,
};

static bool fail_memory(GError **error)
{
    return FAIL(error, FAULT_RUN, "there is not enough memory to read the SPIR-V");
}

static bool read_words(SpirvModule *module, GBytes *code, GError **error)
{
    const size_t size = g_bytes_get_size(code);
    const size_t count = size / sizeof(uint32_t);
    if (size > (size_t)MOST_MEBIBYTES << 20) {
        return FAIL(error, FAULT_INPUT,
                    "the SPIR-V is larger than %d MiB; build the program with "
                    "-fsycl-device-code-split=per_kernel",
                    MOST_MEBIBYTES);
    }
    if (count < HEADER_WORDS || size % sizeof(uint32_t)) {
        return FAIL(error, FAULT_INPUT, "the SPIR-V is cut off, after %zu bytes; record it again",
                    size);
    }
    module->words = g_try_malloc(size);
    if (!module->words) {
        return fail_memory(error);
    }
    memcpy(module->words, g_bytes_get_data(code, NULL), size);
    if (module->words[HEADER_MAGIC] == GUINT32_SWAP_LE_BE(SpvMagicNumber)) {
        for (size_t i = 0; i < count; i++) {
            module->words[i] = GUINT32_SWAP_LE_BE(module->words[i]);
        }
    }
    if (module->words[HEADER_MAGIC] != SpvMagicNumber) {
        return FAIL(error, FAULT_INPUT, "the code is not SPIR-V: it lacks the magic number");
    }
    module->bound = module->words[HEADER_BOUND];
    if (module->bound == 0 || module->bound > MAX(count, USUAL_BOUND)) {
        return FAIL(error, FAULT_INPUT, "the SPIR-V is damaged: it claims %u ids; record it again",
                    module->bound);
    }
    return true;
}

static Instruction instruction_at(const uint32_t *words)
{
    return (Instruction){.words = words, .count = *words >> 16, .op = *words & 0xffff};
}

static bool cut_instructions(SpirvModule *module, size_t words, GError **error)
{
    size_t count = 0;
    for (size_t at = HEADER_WORDS; at < words; count++) {
        const Instruction instruction = instruction_at(module->words + at);
        if (instruction.count == 0 || instruction.count > words - at) {
            return spirv_refuse(module, &instruction,
                                instruction.count ? "is cut off" : "has no length", error);
        }
        at += instruction.count;
    }
    module->first = g_try_new0(Instruction, count + 1);
    module->facts = g_try_new0(Facts, module->bound);
    if (!module->first || !module->facts) {
        return fail_memory(error);
    }
    module->end = module->first;
    for (size_t at = HEADER_WORDS; at < words; at += module->end++->count) {
        *module->end = instruction_at(module->words + at);
    }
    return true;
}

static bool declares_type(SpvOp op)
{
    return op_is_among(op, SpvOpTypeVoid, SpvOpTypePipe) || op == SpvOpTypePipeStorage ||
           op == SpvOpTypeNamedBarrier;
}

/*
 * Which word holds the result, or 0. No grammar is needed, and so extensions pass: whatever starts
 * with a type that has been declared gives a value of it, but for a few.
 */
static guint place_of_result(const SpirvModule *module, const Instruction *instruction)
{
    switch (instruction->op) {
    case SpvOpString:
    case SpvOpExtInstImport:
    case SpvOpDecorationGroup:
    case SpvOpLabel:
        return 1;
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionCall:
        return 2;
    case SpvOpLoopControlINTEL:
    case SpvOpTypeForwardPointer:
    case SpvOpTypeStructContinuedINTEL:
        return 0;
    default:
        if (declares_type(instruction->op)) {
            return 1;
        }
        return declares_type(spirv_operand(module, instruction, 1)->op) ? 2 : 0;
    }
}

static bool define_result(SpirvModule *module, Instruction *instruction, GError **error)
{
    const guint place = place_of_result(module, instruction);
    if (place == 0) {
        return true;
    }
    const Id id = word_at(instruction, place);
    if (id == 0 || id >= module->bound || module->facts[id].definition) {
        return spirv_refuse(module, instruction, "defines an id that is taken or out of range",
                            error);
    }
    instruction->result = id;
    instruction->type = place == 2 ? word_at(instruction, 1) : 0;
    module->facts[id].definition = instruction;
    return true;
}

static Facts *facts_to_change(SpirvModule *module, Id id)
{
    return id && id < module->bound ? &module->facts[id] : NULL;
}

static void set_name(SpirvModule *module, Facts *facts, const char *text)
{
    g_autofree char *start = g_strndup(text, strnlen(text, LONGEST_NAME));
    g_autofree char *name = text_one_line(start);
    facts->name = g_string_chunk_insert(module->names, name);
}

static void note_decoration(SpirvModule *module, Facts *facts, const Instruction *instruction)
{
    switch (word_at(instruction, 2)) {
    case SpvDecorationCPacked:
        facts->marks |= MARK_PACKED;
        break;
    case SpvDecorationBuiltIn:
        facts->built_in = word_at(instruction, 3);
        break;
    case SpvDecorationFuncParamAttr:
        facts->marks |=
            word_at(instruction, 3) == SpvFunctionParameterAttributeByVal ? MARK_BY_VALUE : 0;
        break;
    case SpvDecorationFPRoundingMode:
        facts->marks |= MARK_ROUNDING_MODE;
        break;
    case DECORATION_HOST_ACCESS_DRAFT:
    case DECORATION_HOST_ACCESS:
        facts->marks |= MARK_HOST_ACCESS;
        break;
    case SpvDecorationLinkageAttributes:
        set_name(module, facts, spirv_string(instruction, 3));
        break;
    default:
        break;
    }
}

static Mark mark_of_set(const char *name)
{
    if (strcmp(name, "OpenCL.std") == 0) {
        return MARK_OPENCL_SET;
    }
    const bool is_debug = strcmp(name, "SPIRV.debug") == 0 || strstr(name, "DebugInfo") ||
                          g_str_has_prefix(name, "NonSemantic.");
    return is_debug ? MARK_DEBUG_SET : 0;
}

static void note_facts(SpirvModule *module, const Instruction *instruction)
{
    Facts *facts = facts_to_change(module, word_at(instruction, 1));
    if (!facts) {
        return;
    }
    if (instruction->op == SpvOpName || instruction->op == SpvOpString) {
        set_name(module, facts, spirv_string(instruction, 2));
    } else if (instruction->op == SpvOpExtInstImport) {
        facts->marks |= mark_of_set(spirv_string(instruction, 2));
    } else if (instruction->op == SpvOpDecorate) {
        note_decoration(module, facts, instruction);
    } else if (instruction->op == SpvOpGroupDecorate && facts->definition &&
               facts->definition->op == SpvOpDecorationGroup) {
        for (guint i = 2; i < instruction->count; i++) {
            Facts *member = facts_to_change(module, instruction->words[i]);
            if (member) {
                member->marks |= facts->marks;
            }
        }
    }
}

static bool index_instructions(SpirvModule *module, GError **error)
{
    Id function = 0;
    for (Instruction *at = module->first; at < module->end; at++) {
        if (!define_result(module, at, error)) {
            return false;
        }
        const bool is_inner =
            at->op == SpvOpLabel || op_is_among(at->op, SpvOpFunctionParameter, SpvOpFunctionCall);
        if (function ? at->op == SpvOpFunction : is_inner) {
            return spirv_refuse(module, at, "is out of place", error);
        }
        if (at->count > MOST_OPERANDS &&
            (at->op == SpvOpEntryPoint || at->op == SpvOpTypeFunction)) {
            return spirv_refuse(module, at, "is too long", error);
        }
        at->function = at->op == SpvOpFunction ? at->result : function;
        function = at->op == SpvOpFunctionEnd ? 0 : at->function;
        if (at->op == SpvOpLabel) {
            module->facts[function].marks |= MARK_HAS_BODY;
        }
        note_facts(module, at);
    }
    return !function ||
           FAIL(error, FAULT_INPUT, "the SPIR-V is cut off inside a function; record it again");
}

static bool find_kernels(SpirvModule *module, const char *kernel, GError **error)
{
    g_autoptr(GString) others = g_string_new(NULL);
    guint count = 0;
    bool is_wide = false;
    for (const Instruction *at = module->first; at < module->end && !at->function; at++) {
        is_wide |= at->op == SpvOpMemoryModel && word_at(at, 1) == SpvAddressingModelPhysical64;
        if (at->op == SpvOpConstantFunctionPointerINTEL) {
            return FAIL(error, FAULT_INPUT,
                        "the SPIR-V has pointers to functions, which fpmap cannot follow; "
                        "call them directly");
        }
        if (at->op != SpvOpEntryPoint || word_at(at, 1) != SpvExecutionModelKernel ||
            !*spirv_string(at, 3)) {
            continue;
        }
        if (!kernel || (!module->kernel && strcmp(spirv_string(at, 3), kernel) == 0)) {
            g_ptr_array_add(module->entry_points, (void *)at);
            module->kernel = kernel ? spirv_operand(module, at, 2) : NULL;
        } else if (count++ < KERNELS_TO_NAME) {
            g_autofree char *name = text_one_line(spirv_string(at, 3));
            text_list_add(others, name);
        }
    }
    if (kernel && !module->kernel) {
        return FAIL(error, FAULT_INPUT, "the SPIR-V has no kernel named %.200s; it has %.1000s%s",
                    kernel, count ? others->str : "none",
                    count > KERNELS_TO_NAME ? " and more" : "");
    }
    return is_wide || FAIL(error, FAULT_INPUT,
                           "the SPIR-V does not have 64-bit addresses; build it for spir64");
}

static bool check_parameters(const SpirvModule *module, const Instruction *function, GError **error)
{
    guint count = 0;
    while (function[count + 1].op == SpvOpFunctionParameter) {
        count++;
    }
    const Instruction *type = spirv_operand(module, function, 4);
    return (function->count == 5 && type->op == SpvOpTypeFunction && type->count == count + 3) ||
           spirv_refuse(module, function, "is a function that does not fit its type", error);
}

static bool reach(SpirvModule *module, const Instruction *from, const Instruction *function,
                  GError **error)
{
    if (function->op != SpvOpFunction) {
        return spirv_refuse(module, from, "names a function that is not there", error);
    }
    if (spirv_is(module, function->result, MARK_REACHED)) {
        return true;
    }
    module->facts[function->result].marks |= MARK_REACHED;
    g_ptr_array_add(module->reached, (void *)function);
    return check_parameters(module, function, error);
}

static bool follow_call(SpirvModule *module, const Instruction *call, GError **error)
{
    const Instruction *callee = spirv_operand(module, call, 3);
    if (!reach(module, call, callee, error)) {
        return false;
    }
    if (spirv_is(module, callee->result, MARK_KERNEL)) {
        return spirv_refuse(module, call, "calls a kernel as if it were a function", error);
    }
    return call->count == spirv_parameter_count(module, callee) + 4 ||
           spirv_refuse(module, call, "has the wrong number of arguments", error);
}

static bool reach_kernel(SpirvModule *module, const Instruction *entry_point, GError **error)
{
    const Instruction *kernel = spirv_operand(module, entry_point, 2);
    if (!reach(module, entry_point, kernel, error)) {
        return false;
    }
    module->facts[kernel->result].marks |= MARK_KERNEL;
    set_name(module, &module->facts[kernel->result], spirv_string(entry_point, 3));
    return spirv_is(module, kernel->result, MARK_HAS_BODY) ||
           spirv_refuse(module, kernel, "is a kernel without a body", error);
}

static bool follow_calls(SpirvModule *module, GError **error)
{
    for (guint i = 0; i < module->entry_points->len; i++) {
        if (!reach_kernel(module, module->entry_points->pdata[i], error)) {
            return false;
        }
    }
    for (guint i = 0; i < module->reached->len; i++) {
        for (const Instruction *at = module->reached->pdata[i]; at->op != SpvOpFunctionEnd; at++) {
            if (at->op == SpvOpFunctionCall && !follow_call(module, at, error)) {
                return false;
            }
        }
    }
    return true;
}

bool spirv_read(SpirvModule *module, GBytes *code, const char *kernel, GError **error)
{
    *module = (SpirvModule){.names = g_string_chunk_new(LONGEST_NAME),
                            .entry_points = g_ptr_array_new(),
                            .reached = g_ptr_array_new()};
    return read_words(module, code, error) &&
           cut_instructions(module, g_bytes_get_size(code) / sizeof(uint32_t), error) &&
           index_instructions(module, error) && find_kernels(module, kernel, error) &&
           follow_calls(module, error);
}
