#include "rewrite/spirv/sites.h"

#include "rewrite/spirv/functions.h"
#include "rewrite/spirv/lines.h"

enum {
    MOST_EXACT_STEPS = 8,
    MOST_NODES = 250000, /* each of which can become 10 kB of steps and code */
};

typedef struct {
    guint bits; /* of each float; 0 if the type is not made of IEEE floats */
    guint lanes;
} Shape;

typedef struct {
    const SpirvModule *module;
    Graph *graph;
    GHashTable *known;       /* the nodes of this block's values, by handle */
    GHashTable *taken_apart; /* the ids of integers that are shifted, masked or ordered */
    LineCursor lines;
    guint flushed_bits; /* the widths whose subnormals the kernel flushes, or-ed together */
    bool directed;      /* it rounds some width otherwise than to nearest, which steps rely on */
} Finder;

/* An instruction that is becoming a site. */
typedef struct {
    const Instruction *instruction;
    const Arithmetic *arithmetic;
    guint first; /* the word of its first operand */
    Shape result;
    Shape operand; /* the first */
} Candidate;

static Shape shape_of(const SpirvModule *module, Id value)
{
    const Instruction *type = spirv_type_of(module, value);
    guint lanes = 1;
    if (type->op == SpvOpTypeVector) {
        lanes = word_at(type, 3);
        type = spirv_operand(module, type, 2);
    }
    const bool is_float =
        type->op == SpvOpTypeFloat && type->count == 3 && lanes >= 1 && lanes <= MOST_LANES;
    return (Shape){is_float ? word_at(type, 2) : 0, lanes};
}

static bool same_shape(Shape a, Shape b)
{
    return a.bits == b.bits && a.lanes == b.lanes;
}

static bool is_rewritable(Shape shape)
{
    return shape.bits == 32 || shape.bits == 64;
}

static void *key_of(Id id, guint lane)
{
    return GSIZE_TO_POINTER(handle_pack(id, lane)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Goes back through what only changes a sign or picks a lane, at most `depth` times. */
static GraphNode *node_of(Finder *finder, Id id, guint lane, int depth)
{
    GraphNode *node = g_hash_table_lookup(finder->known, key_of(id, lane));
    if (node) {
        return node;
    }
    const SpirvModule *module = finder->module;
    const Instruction *value = spirv_find(module, id);
    const Shape shape = shape_of(module, id);
    const StepType type = shape.bits == 32 ? STEP_F32 : STEP_F64;
    const bool is_absolute = spirv_standard_call(module, value) == OpenCLstd_Fabs;
    const Id source = word_at(value, is_absolute ? 5 : 3);
    const Shape from = shape_of(module, source);
    if (depth > 0 && (is_absolute || value->op == SpvOpFNegate) && same_shape(from, shape)) {
        return graph_operation(finder->graph, is_absolute ? STEP_ABSOLUTE : STEP_NEGATE,
                               node_of(finder, source, lane, depth - 1), NULL, NULL);
    }
    if (depth > 0 && value->op == SpvOpCompositeExtract && from.bits == shape.bits &&
        shape.lanes == 1 && word_at(value, 4) < from.lanes) {
        return node_of(finder, source, word_at(value, 4), depth - 1);
    }
    uint64_t bits = 0;
    if (spirv_constant(module, value->op == SpvOpConstantComposite ? word_at(value, 3 + lane) : id,
                       &bits)) {
        node = graph_constant(finder->graph, type, type == STEP_F32 ? (uint32_t)bits : bits);
    } else {
        node = graph_input(finder->graph, type, handle_pack(id, lane));
    }
    g_hash_table_insert(finder->known, key_of(id, lane), node);
    return node;
}

/* NULL past the last. */
static GraphNode *operand(Finder *finder, const Candidate *candidate, guint index, guint lane)
{
    const Id id = word_at(candidate->instruction, candidate->first + index);
    return index < candidate->arithmetic->operands ? node_of(finder, id, lane, MOST_EXACT_STEPS)
                                                   : NULL;
}

static GraphNode *product(Finder *finder, const Candidate *candidate, guint left, guint right)
{
    GraphNode *a = operand(finder, candidate, 0, left);
    GraphNode *b = operand(finder, candidate, 1, right);
    return graph_operation(finder->graph, STEP_MULTIPLY, a, b, NULL);
}

static GraphNode *dot(Finder *finder, const Candidate *candidate)
{
    GraphNode *sum = product(finder, candidate, 0, 0);
    for (guint lane = 1; lane < candidate->operand.lanes; lane++) {
        sum = graph_operation(finder->graph, STEP_ADD, sum, product(finder, candidate, lane, lane),
                              NULL);
    }
    return sum;
}

static GraphNode *cross(Finder *finder, const Candidate *candidate, guint lane)
{
    if (lane >= 3) {
        return graph_constant(finder->graph, candidate->result.bits == 32 ? STEP_F32 : STEP_F64, 0);
    }
    GraphNode *plus = product(finder, candidate, (lane + 1) % 3, (lane + 2) % 3);
    GraphNode *minus = product(finder, candidate, (lane + 2) % 3, (lane + 1) % 3);
    return graph_operation(finder->graph, STEP_SUBTRACT, plus, minus, NULL);
}

/* By calls of hypot, since OpenCL does not let the squares overflow. */
static GraphNode *length(Finder *finder, const Candidate *candidate)
{
    const uint64_t handle = handle_pack(candidate->instruction->result, 0);
    GraphNode *sum = NULL;
    for (guint lane = 0; lane < candidate->operand.lanes; lane++) {
        GraphNode *a = operand(finder, candidate, 0, lane);
        GraphNode *b = operand(finder, candidate, 1, lane);
        GraphNode *side = b ? graph_operation(finder->graph, STEP_SUBTRACT, a, b, NULL) : a;
        if (candidate->operand.lanes == 1) {
            sum = graph_constant(finder->graph, side->type, 0);
        }
        sum = sum ? graph_call(finder->graph, handle, false, sum, side, NULL) : side;
    }
    return sum;
}

static GraphNode *make_lane(Finder *finder, const Candidate *candidate, guint lane)
{
    const Arithmetic *arithmetic = candidate->arithmetic;
    switch (arithmetic->form) {
    case FORM_SCALE:
        return product(finder, candidate, lane, 0);
    case FORM_DOT:
        return dot(finder, candidate);
    case FORM_CROSS:
        return cross(finder, candidate, lane);
    case FORM_LENGTH:
        return length(finder, candidate);
    default:
        break;
    }
    GraphNode *a = operand(finder, candidate, 0, lane);
    GraphNode *b = operand(finder, candidate, 1, lane);
    GraphNode *c = operand(finder, candidate, 2, lane);
    if (arithmetic->form == FORM_WITH_INTEGER || arithmetic->kind == STEP_CALL) {
        return graph_call(finder->graph, handle_pack(candidate->instruction->result, lane),
                          arithmetic->approx && a->type == STEP_F32, a, b, c);
    }
    const StepKind kind = arithmetic->form == FORM_CONVERT ? STEP_CONVERT : arithmetic->kind;
    return graph_operation(finder->graph, kind, a, b, c);
}

/* Whether the instruction stays, and only its operands are rounded. */
static bool stays(const Candidate *candidate)
{
    const Form form = candidate->arithmetic->form;
    return form == FORM_EXACT || form == FORM_WHOLE ||
           (form == FORM_CONVERT && candidate->result.bits == 16);
}

static bool operands_fit(const SpirvModule *module, const Candidate *candidate)
{
    const Form form = candidate->arithmetic->form;
    const guint count = candidate->arithmetic->operands;
    const Shape scalar = {candidate->operand.bits, 1};
    Shape result = form == FORM_DOT || form == FORM_LENGTH ? scalar : candidate->operand;
    result.bits = form == FORM_CONVERT ? 32 : result.bits;
    const guint end = candidate->first + count + (form == FORM_WITH_INTEGER);
    bool fit = stays(candidate) ? candidate->instruction->count >= end
                                : same_shape(result, candidate->result) &&
                                      (form != FORM_CROSS || result.lanes >= 3) &&
                                      candidate->instruction->count == end;
    for (guint i = 1; i < count; i++) {
        fit &= same_shape(shape_of(module, word_at(candidate->instruction, candidate->first + i)),
                          form == FORM_SCALE ? scalar : candidate->operand);
    }
    return fit && is_rewritable(candidate->operand);
}

/* One that is not known is taken for the widest, which every format would change. */
static Binary binary_of_width(guint bits)
{
    const Format *type = format_sized(NUMBER_FLOAT, bits / 8);
    return type_binary(type ? type : TYPE(F64));
}

/* Why it cannot be a site, or NULL. */
static const char *reason_to_leave(const Finder *finder, const Candidate *candidate)
{
    if (candidate->arithmetic->reason) {
        return candidate->arithmetic->reason;
    }
    const Shape shape = stays(candidate) ? candidate->operand : candidate->result;
    if (shape.bits == 16) {
        return "half precision";
    }
    if (!is_rewritable(shape)) {
        return "a type other than f32 and f64";
    }
    if (candidate->arithmetic->form == FORM_ATOMIC && shape.lanes > 1) {
        return "a packed atomic";
    }
    if (finder->directed) {
        return "a rounding mode for the whole kernel";
    }
    return !stays(candidate) &&
                   spirv_is(finder->module, candidate->instruction->result, MARK_ROUNDING_MODE)
               ? "an explicit rounding mode"
               : NULL;
}

static Location locate(const Finder *finder, const Instruction *instruction, const char *name)
{
    const SourceLine source = spirv_source_line(finder->module, &finder->lines);
    return (Location){name, spirv_function_name(finder->module, instruction->function), source.file,
                      source.line, (guint)(instruction->words - finder->module->words)};
}

/* A lane for each of the first operand's, then for each of the second's. */
static void add_rounded_operands(Finder *finder, const Candidate *candidate, Site *site)
{
    site->role = ROLE_OPERANDS;
    site->first_operand = candidate->first;
    site->inexact = candidate->arithmetic->form == FORM_WHOLE;
    for (guint index = 0; index < candidate->arithmetic->operands; index++) {
        for (guint lane = 0; lane < candidate->operand.lanes; lane++) {
            GraphNode *value = operand(finder, candidate, index, lane);
            g_ptr_array_add(site->lanes,
                            graph_operation(finder->graph, STEP_NARROW, value, NULL, NULL));
        }
    }
}

/* Its steps go into a function of their own, so they share no node with the block. */
static void add_atomic_sum(Finder *finder, const Candidate *candidate, Site *site)
{
    const StepType type = candidate->result.bits == 32 ? STEP_F32 : STEP_F64;
    GraphNode *sum = graph_input(finder->graph, type, ATOMIC_SUM);
    GraphNode *term = graph_input(finder->graph, type, ATOMIC_TERM);
    site->role = ROLE_ATOMIC;
    g_ptr_array_add(site->lanes, graph_operation(finder->graph, STEP_ADD, sum, term, NULL));
}

static void add_results(Finder *finder, const Candidate *candidate, Site *site)
{
    site->flushes = finder->flushed_bits & candidate->result.bits;
    for (guint lane = 0; lane < candidate->result.lanes; lane++) {
        g_ptr_array_add(site->lanes, make_lane(finder, candidate, lane));
    }
    for (guint lane = 0; lane < candidate->result.lanes; lane++) {
        g_hash_table_insert(finder->known, key_of(candidate->instruction->result, lane),
                            site->lanes->pdata[lane]);
    }
}

static bool add_arithmetic(Finder *finder, const Instruction *instruction,
                           const Arithmetic *arithmetic, GError **error)
{
    const SpirvModule *module = finder->module;
    const guint first = instruction->op == SpvOpExtInst   ? 5
                        : instruction->op == SpvOpStore   ? 2
                        : arithmetic->form == FORM_ATOMIC ? ATOMIC_VALUE_WORD
                                                          : 3;
    const Candidate candidate = {instruction, arithmetic, first,
                                 shape_of(module, instruction->result),
                                 shape_of(module, word_at(instruction, first))};
    if (arithmetic->form == FORM_CONVERT && candidate.operand.bits <= candidate.result.bits) {
        return true;
    }
    const Location where = locate(finder, instruction, arithmetic->name);
    const char *reason = reason_to_leave(finder, &candidate);
    if (reason) {
        const Shape shape = candidate.result.bits ? candidate.result : candidate.operand;
        graph_leave(finder->graph, &where, reason, binary_of_width(shape.bits));
        return true;
    }
    if (!operands_fit(module, &candidate)) {
        return spirv_refuse(module, instruction, "has operands that do not fit its result", error);
    }
    Site *site = graph_add_site(finder->graph, &where);
    if (stays(&candidate)) {
        add_rounded_operands(finder, &candidate, site);
    } else if (arithmetic->form == FORM_ATOMIC) {
        add_atomic_sum(finder, &candidate, site);
    } else {
        add_results(finder, &candidate, site);
    }
    return true;
}

static void note_import(Finder *finder, const Instruction *call)
{
    guint widest = shape_of(finder->module, call->result).bits;
    for (guint i = 4; i < call->count; i++) {
        widest = MAX(widest, shape_of(finder->module, call->words[i]).bits);
    }
    if (widest > 0 && !spirv_is(finder->module, word_at(call, 3), MARK_HAS_BODY)) {
        const Location where =
            locate(finder, call, spirv_function_name(finder->module, word_at(call, 3)));
        graph_leave(finder->graph, &where, "a function that is not in the module",
                    binary_of_width(widest));
    }
}

/* Not where the bits are only moved, or compared with memory in a loop of compare-and-swap. */
static bool reads_bits(const Finder *finder, const Instruction *instruction)
{
    return instruction->op == SpvOpBitcast &&
           is_rewritable(shape_of(finder->module, word_at(instruction, 3))) &&
           g_hash_table_contains(finder->taken_apart, GUINT_TO_POINTER(instruction->result));
}

/* To global memory, a float that no arithmetic has just made: a copy, or a choice. */
static bool stores_unrounded(const SpirvModule *module, const Instruction *instruction)
{
    const guint storage = word_at(spirv_type_of(module, word_at(instruction, 1)), 2);
    const Instruction *value = spirv_operand(module, instruction, 2);
    return instruction->op == SpvOpStore &&
           (storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassGeneric) &&
           is_rewritable(shape_of(module, value->result)) && !spirv_arithmetic(module, value);
}

static GHashTable *find_taken_apart(const SpirvModule *module)
{
    GHashTable *ids = g_hash_table_new(NULL, NULL);
    for (const Instruction *at = module->end; at-- > module->first;) {
        if (at->op == SpvOpCompositeExtract &&
            g_hash_table_contains(ids, GUINT_TO_POINTER(at->result))) {
            g_hash_table_add(ids, GUINT_TO_POINTER(word_at(at, 3)));
        } else if (op_is_among(at->op, SpvOpShiftRightLogical, SpvOpBitwiseAnd) ||
                   op_is_among(at->op, SpvOpUGreaterThan, SpvOpSLessThanEqual)) {
            g_hash_table_add(ids, GUINT_TO_POINTER(word_at(at, 3)));
            g_hash_table_add(ids, GUINT_TO_POINTER(word_at(at, 4)));
        }
    }
    return ids;
}

static bool visit(Finder *finder, const Instruction *instruction, GError **error)
{
    spirv_follow_lines(finder->module, &finder->lines, instruction);
    if (instruction->op == SpvOpLabel || instruction->op == SpvOpFunction) {
        g_hash_table_remove_all(finder->known);
    } else if (instruction->op == SpvOpFunctionCall) {
        note_import(finder, instruction);
    }
    if (finder->graph->nodes->len > MOST_NODES) {
        return FAIL(error, FAULT_INPUT,
                    "the code has more than %d floating-point values, too many to rewrite; "
                    "unroll or inline less of it",
                    MOST_NODES);
    }
    static const Arithmetic bits = {"OpBitcast", FORM_EXACT, .operands = 1};
    static const Arithmetic store = {"OpStore", FORM_EXACT, .operands = 1};
    const Arithmetic *arithmetic = reads_bits(finder, instruction) ? &bits
                                   : stores_unrounded(finder->module, instruction)
                                       ? &store
                                       : spirv_arithmetic(finder->module, instruction);
    return !arithmetic || add_arithmetic(finder, instruction, arithmetic, error);
}

/* A function is rewritten once for all its callers, so they must agree on what is flushed. */
static bool read_modes(Finder *finder, GError **error)
{
    const SpirvModule *module = finder->module;
    guint flushes = 0;
    for (const Instruction *at = module->first; at < module->end && !at->function; at++) {
        if (at->op == SpvOpExecutionMode && spirv_is(module, word_at(at, 1), MARK_KERNEL)) {
            const guint mode = word_at(at, 2);
            flushes += mode == SpvExecutionModeDenormFlushToZero;
            finder->flushed_bits |= mode == SpvExecutionModeDenormFlushToZero ? word_at(at, 3) : 0;
            finder->directed |= mode == SpvExecutionModeRoundingModeRTZ ||
                                mode == SpvExecutionModeRoundingModeRTPINTEL ||
                                mode == SpvExecutionModeRoundingModeRTNINTEL;
        }
    }
    return flushes >= module->entry_points->len * (guint)__builtin_popcount(finder->flushed_bits) ||
           FAIL(error, FAULT_INPUT,
                "only some of the module's kernels flush subnormals; build them all alike");
}

bool spirv_find_sites(const SpirvModule *module, Graph *graph, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taken_apart = find_taken_apart(module);
    Finder finder = {module, graph, known, .taken_apart = taken_apart};
    bool found = read_modes(&finder, error);
    for (const Instruction *at = module->first; found && at < module->end; at++) {
        found = !spirv_is(module, at->function, MARK_REACHED) || visit(&finder, at, error);
    }
    return found;
}
