/* What a kernel in SPIR-V takes, what it writes, and what would keep a replay from being faithful.
 */
#include <string.h>

#include "rewrite/spirv/pointers.h"
#include "rewrite/spirv/spirv.h"

enum {
    MOST_ORIGINS = 1024
};

typedef struct {
    const SpirvModule *module;
    Layouts *layouts;
    const Pointers *pointers;
    Usage *usage;
    GHashTable *read;    /* the definitions of the module's variables that this kernel reads... */
    GHashTable *written; /* ...and that any writes */
} Survey;

/* What an instruction does to memory: two pointers and a value, any of which may be 0. */
typedef struct {
    Id from;
    Id to;
    Id value; /* else what it writes is of the type that `to` points to */
} Access;

static bool is_atomic(SpvOp op)
{
    return op_is_among(op, SpvOpAtomicLoad, SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
           op_is_among(op, SpvOpAtomicFlagTestAndSet, SpvOpAtomicFlagClear) ||
           op_is_among(op, SpvOpAtomicFMinEXT, SpvOpAtomicFMaxEXT);
}

/* The vector loads and stores, and the functions whose last operand is for a second result. */
static Access access_of_function(const SpirvModule *module, const Instruction *call, int function)
{
    if (function == OpenCLstd_Vloadn || function == OpenCLstd_Vload_half ||
        function == OpenCLstd_Vload_halfn || function == OpenCLstd_Vloada_halfn) {
        return (Access){.from = word_at(call, 6)};
    }
    if (function >= OpenCLstd_Vstoren && function <= OpenCLstd_Vstorea_halfn_r) {
        return (Access){.to = word_at(call, 7)};
    }
    const Id last = word_at(call, call->count - 1);
    return (Access){.to = function < OpenCLstd_Vloadn &&
                                  spirv_type_of(module, last)->op == SpvOpTypePointer
                              ? last
                              : 0};
}

static Access access_of(const SpirvModule *module, const Instruction *at)
{
    switch (at->op) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
        return (Access){.from = word_at(at, 3)};
    case SpvOpStore:
    case SpvOpSubgroupBlockWriteINTEL:
        return (Access){.to = word_at(at, 1), .value = word_at(at, 2)};
    case SpvOpAtomicStore:
    case SpvOpAtomicFlagClear:
        return (Access){.to = word_at(at, 1), .value = word_at(at, 4)};
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        return (Access){.from = word_at(at, 2), .to = word_at(at, 1)};
    case SpvOpGroupAsyncCopy:
        return (Access){.from = word_at(at, 5), .to = word_at(at, 4)};
    case SpvOpExtInst: {
        const int function = spirv_standard_call(module, at);
        return function < 0 ? (Access){0} : access_of_function(module, at, function);
    }
    default: {
        const Id value = word_at(at, at->op == SpvOpAtomicCompareExchange ? 7 : 6);
        return is_atomic(at->op) ? (Access){word_at(at, 3), word_at(at, 3), value} : (Access){0};
    }
    }
}

/* LLVM's pointers have no types now, and the translator makes those that it cannot guess char's. */
static const Format *pointee_of(const Survey *survey, Id pointer)
{
    const Instruction *type = spirv_type_of(survey->module, pointer);
    const Format *element =
        spirv_layout(survey->layouts, spirv_operand(survey->module, type, 3))->element;
    return element == TYPE(I8) ? NULL : element;
}

/* A float that is stored as its bits, as a loop of compare-and-swap does, is still a float. */
static const Format *stored_type(const Survey *survey, Access access)
{
    const SpirvModule *module = survey->module;
    if (!access.value) {
        return pointee_of(survey, access.to);
    }
    const Instruction *value = spirv_find(module, access.value);
    const Format *before =
        spirv_layout(survey->layouts, spirv_type_of(module, word_at(value, 3)))->element;
    return value->op == SpvOpBitcast && type_is_float(before)
               ? before
               : spirv_layout(survey->layouts, spirv_find(module, value->type))->element;
}

static bool may_be_global(const SpirvModule *module, Id pointer)
{
    const Instruction *type = spirv_type_of(module, pointer);
    return type->op == SpvOpTypePointer && (word_at(type, 2) == SpvStorageClassCrossWorkgroup ||
                                            word_at(type, 2) == SpvStorageClassGeneric);
}

/* NULL for what is no buffer. It lasts until the next call. */
static Origin *origin_of(Survey *survey, Target target)
{
    const Instruction *base = spirv_find(survey->module, target.base);
    if (base->op != SpvOpFunctionParameter ||
        (target.field == NO_OFFSET && !may_be_global(survey->module, target.base))) {
        return NULL;
    }
    const int argument = (int)(base - survey->module->kernel - 1);
    const guint index =
        survey->usage->origins->len < MOST_ORIGINS
            ? usage_origin(survey->usage, argument, (size_t)MAX(target.field, 0), NULL)
            : 0;
    return &g_array_index(survey->usage->origins, Origin, index);
}

/* Calls `note` for each origin that a pointer may have, and for the first if it may have others. */
static void note_origins(Survey *survey, Id pointer, Access access,
                         void (*note)(const Survey *, Access, Origin *))
{
    const Targets targets = pointers_targets(survey->pointers, pointer);
    if (targets.count == 0 || targets.has_more) {
        note(survey, access, &g_array_index(survey->usage->origins, Origin, 0));
    }
    for (guint i = 0; i < targets.count; i++) {
        Origin *origin = origin_of(survey, targets.at[i]);
        if (origin) {
            note(survey, access, origin);
        }
    }
}

/* A compiler stores floats that are constants, and copies structs of them, as integers. */
static void note_store(const Survey *survey, Access access, Origin *origin)
{
    const Format *type = stored_type(survey, access);
    const Instruction *value = spirv_find(survey->module, access.value);
    const bool untyped = type_is_integer(type) && (value->op == SpvOpLoad || !value->function) &&
                         access.value && !access.from;
    origin_count_store(origin, untyped ? NULL : type);
    origin->width = untyped ? type : origin->width;
}

static void note_load(const Survey *survey G_GNUC_UNUSED, Access access G_GNUC_UNUSED,
                      Origin *origin)
{
    origin->loaded = true;
}

static void note_declared(Survey *survey, Id pointer)
{
    const Targets targets = pointers_targets(survey->pointers, pointer);
    Origin *origin = targets.count == 1 ? origin_of(survey, *targets.at) : NULL;
    if (origin && origin->argument >= 0 && !origin->declared) {
        origin->declared = pointee_of(survey, pointer);
    }
}

static void add_variables(const Survey *survey, Id pointer, GHashTable *variables)
{
    const Targets targets = pointers_targets(survey->pointers, pointer);
    for (guint i = 0; i < targets.count; i++) {
        const Instruction *base = spirv_find(survey->module, targets.at[i].base);
        if (!base->function) {
            g_hash_table_add(variables, (void *)base);
        }
    }
}

static bool uses_sub_groups(const SpirvModule *module, const Instruction *at)
{
    const SpvOp op = at->op;
    if (op_is_among(op, SpvOpGroupAll, SpvOpGroupSMax) ||
        op_is_among(op, SpvOpGroupIMulKHR, SpvOpGroupLogicalXorKHR) || op == SpvOpControlBarrier) {
        uint64_t scope = 0;
        return spirv_constant(module, word_at(at, at->result ? 3 : 1), &scope) &&
               scope == SpvScopeSubgroup;
    }
    if (op == SpvOpFunction && !spirv_is(module, at->result, MARK_HAS_BODY)) {
        const char *name = spirv_facts(module, at->result)->name;
        return name && (strstr(name, "sub_group") || strstr(name, "Subgroup"));
    }
    return op_is_among(op, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap) ||
           op_is_among(op, SpvOpSubgroupBallotKHR, SpvOpSubgroupReadInvocationKHR) ||
           op_is_among(op, SpvOpSubgroupShuffleINTEL, SpvOpSubgroupBlockWriteINTEL);
}

static const char *obstacle_in(const SpirvModule *module, const Instruction *at)
{
    const SpvOp type = spirv_find(module, at->type)->op;
    if (type == SpvOpTypeImage || type == SpvOpTypeSampler) {
        return "it uses images, which are not recorded; pass the data in a buffer";
    }
    if (type == SpvOpTypePipe || op_is_among(at->op, SpvOpReadPipe, SpvOpGroupCommitWritePipe)) {
        return "it uses pipes, which are not recorded; pass the data in a buffer";
    }
    if (type == SpvOpTypeQueue || op_is_among(at->op, SpvOpEnqueueMarker, SpvOpBuildNDRange)) {
        return "it launches kernels from the device; launch them from the host";
    }
    return NULL;
}

static void survey_instruction(Survey *survey, const Instruction *at)
{
    const SpirvModule *module = survey->module;
    Usage *usage = survey->usage;
    const Access access = access_of(module, at);
    add_variables(survey, access.to, survey->written);
    if (!spirv_is(module, at->function, MARK_REACHED)) {
        return;
    }
    add_variables(survey, access.from, survey->read);
    if (may_be_global(module, access.to)) {
        note_origins(survey, access.to, access, note_store);
    }
    if (may_be_global(module, access.from)) {
        note_origins(survey, access.from, access, note_load);
    }
    if (at->op == SpvOpLoad && may_be_global(module, at->result)) {
        note_declared(survey, at->result);
    }
    usage->has_atomics |= is_atomic(at->op);
    usage->has_sub_groups |= uses_sub_groups(module, at);
    if (!usage->obstacle) {
        usage->obstacle = g_strdup(obstacle_in(module, at));
    }
}

static bool is_global_variable(const SpirvModule *module, const Instruction *at)
{
    return at->op == SpvOpVariable && word_at(at, 3) == SpvStorageClassCrossWorkgroup &&
           !spirv_facts(module, at->result)->built_in;
}

static void survey_variable(Survey *survey, const Instruction *variable)
{
    const Facts *facts = spirv_facts(survey->module, variable->result);
    survey->usage->has_sub_groups |= (facts->built_in >= SpvBuiltInSubgroupSize &&
                                      facts->built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
                                     (facts->built_in >= SpvBuiltInSubgroupEqMask &&
                                      facts->built_in <= SpvBuiltInSubgroupLtMask);
    const bool may_change =
        (facts->marks & MARK_HOST_ACCESS) || g_hash_table_contains(survey->written, variable);
    if (may_change && is_global_variable(survey->module, variable) && !survey->usage->obstacle) {
        survey->usage->obstacle = g_strdup_printf(
            "it reads the program's variable %s, which can change between launches and is not "
            "recorded; keep it in a buffer",
            facts->name ? facts->name : "without a name");
    }
}

/* The function that the kernel only wraps, or else the kernel. Either may have the names. */
static const Instruction *inner_function(const SpirvModule *module)
{
    const guint count = spirv_parameter_count(module, module->kernel);
    const Instruction *call = module->kernel + count + 2;
    if (call->op != SpvOpFunctionCall || call->count != count + 4) {
        return module->kernel;
    }
    for (guint i = 0; i < count; i++) {
        if (call->words[4 + i] != module->kernel[1 + i].result) {
            return module->kernel;
        }
    }
    return spirv_operand(module, call, 3);
}

static void add_parameters(Survey *survey)
{
    const SpirvModule *module = survey->module;
    const Instruction *twin = inner_function(module) + 1;
    for (const Instruction *at = module->kernel + 1; at->op == SpvOpFunctionParameter;
         at++, twin++) {
        const char *name = spirv_facts(module, at->result)->name;
        name = name ? name : spirv_facts(module, twin->result)->name;
        const Instruction *type = spirv_find(module, at->type);
        if (spirv_is(module, at->result, MARK_BY_VALUE)) {
            type = spirv_operand(module, type, 3);
        }
        const size_t size =
            type->op == SpvOpTypePointer ? 0 : spirv_layout(survey->layouts, type)->size;
        const UsedParameter parameter = {g_strdup(name ? name : ""), size};
        g_array_append_val(survey->usage->parameters, parameter);
        note_declared(survey, at->result);
    }
}

bool spirv_usage(GBytes *code, const char *kernel, Usage *usage, GError **error)
{
    g_auto(SpirvModule) module;
    if (!spirv_read(&module, code, kernel, error)) {
        return false;
    }
    bool has_variables = false;
    for (const Instruction *at = module.first; at < module.end; at++) {
        has_variables |= is_global_variable(&module, at);
    }
    g_autoptr(GHashTable) layouts = spirv_layouts(&module);
    g_autoptr(Pointers) pointers = pointers_trace(&module, layouts, has_variables);
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    Survey survey = {&module, layouts, pointers, usage, read, written};
    add_parameters(&survey);
    for (const Instruction *at = module.first; at < module.end; at++) {
        survey_instruction(&survey, at);
    }
    for (const Instruction *at = module.first; at < module.end; at++) {
        if (g_hash_table_contains(read, at)) {
            survey_variable(&survey, at);
        }
    }
    return true;
}
