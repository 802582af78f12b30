#include "rewrite/spirv/pointers.h"

enum {
    MOST_PASSES = 12,
    MOST_COPIES = 8,
    DEEPEST_COPY = 3
};

/* Bytes of a private variable that came from another. */
typedef struct {
    int start;
    int end;
    Target source;
} Copy;

/* A value, a function's result, or with an offset a private variable's bytes. */
typedef struct {
    Id id;
    int offset;
    Targets targets;
    GArray *copies; /* into a variable, or NULL */
} Holder;

struct Pointers {
    const SpirvModule *module;
    Layouts *layouts;
    GHashTable *holders;
    bool changed;
};

static guint hash_holder(const void *data)
{
    const Holder *holder = data;
    return holder->id * 2654435761U + (guint)holder->offset;
}

static gboolean same_holder(const void *left, const void *right)
{
    const Holder *a = left;
    const Holder *b = right;
    return a->id == b->id && a->offset == b->offset;
}

static void free_holder(void *data)
{
    Holder *holder = data;
    g_clear_pointer(&holder->copies, g_array_unref);
    g_free(holder);
}

static Holder *find_holder(const Pointers *pointers, Id id, int offset)
{
    return g_hash_table_lookup(pointers->holders, &(Holder){.id = id, .offset = offset});
}

static Targets held(const Pointers *pointers, Id id, int offset)
{
    const Holder *holder = find_holder(pointers, id, offset);
    return holder ? holder->targets : (Targets){0};
}

Targets pointers_targets(const Pointers *pointers, Id value)
{
    return held(pointers, value, NO_OFFSET);
}

/* Whether that was news. */
static bool include(Targets *targets, Target target)
{
    for (Target *known = targets->at; known < targets->at + targets->count; known++) {
        if (known->base == target.base && known->field == target.field) {
            const bool varies = known->offset != target.offset && known->offset != NO_OFFSET;
            known->offset = varies ? NO_OFFSET : known->offset;
            return varies;
        }
    }
    if (targets->count == MOST_TARGETS) {
        targets->has_more = true;
        return false;
    }
    targets->at[targets->count++] = target;
    return true;
}

static void hold(Pointers *pointers, Id id, int offset, Targets targets)
{
    if (targets.count == 0) {
        return;
    }
    Holder *holder = find_holder(pointers, id, offset);
    if (!holder) {
        holder = g_new(Holder, 1);
        *holder = (Holder){.id = id, .offset = offset};
        g_hash_table_add(pointers->holders, holder);
    }
    holder->targets.has_more |= targets.has_more;
    for (guint i = 0; i < targets.count; i++) {
        pointers->changed |= include(&holder->targets, targets.at[i]);
    }
}

static void flow(Pointers *pointers, Id from, Id to)
{
    hold(pointers, to, NO_OFFSET, pointers_targets(pointers, from));
}

static Targets only(Id base, int field, int offset)
{
    return (Targets){.count = 1, .at = {{base, field, offset}}};
}

static void seed(Pointers *pointers, const Instruction *base)
{
    const Instruction *type = spirv_find(pointers->module, base->type);
    const bool is_private =
        type->op == SpvOpTypePointer && word_at(type, 2) == SpvStorageClassFunction;
    hold(pointers, base->result, NO_OFFSET,
         only(base->result, NO_OFFSET, is_private ? 0 : NO_OFFSET));
}

/* Only these can hold an address. */
static bool is_wide(const Instruction *type)
{
    return type->op == SpvOpTypePointer || (type->op == SpvOpTypeInt && word_at(type, 2) == 64);
}

static int add_offset(int offset, int64_t more)
{
    return offset == NO_OFFSET || offset + more < 0 || offset + more >= LAYOUT_HUGE
               ? NO_OFFSET
               : (int)(offset + more);
}

/* Where an access chain, whose base is in that word, goes from an offset. */
static int walk_chain(const Pointers *pointers, const Instruction *chain, guint base,
                      bool has_element, int offset)
{
    const SpirvModule *module = pointers->module;
    const Instruction *type = spirv_operand(module, spirv_type_of(module, word_at(chain, base)), 3);
    for (guint i = base + 1; i < chain->count && offset != NO_OFFSET; i++) {
        uint64_t index = 0;
        if (!spirv_constant(module, chain->words[i], &index)) {
            return NO_OFFSET;
        }
        const bool goes_in = !has_element || i > base + 1;
        if (goes_in && type->op == SpvOpTypeStruct) {
            if (index >= type->count - 2) {
                return NO_OFFSET;
            }
            offset =
                add_offset(offset, (int64_t)spirv_layout(pointers->layouts, type)->offsets[index]);
            type = spirv_operand(module, type, 2 + (guint)index);
        } else {
            type = goes_in ? spirv_operand(module, type, 2) : type;
            offset = add_offset(offset, (int32_t)index *
                                            (int64_t)spirv_layout(pointers->layouts, type)->size);
        }
    }
    return offset;
}

static void follow_chain(Pointers *pointers, const Instruction *chain, guint base, bool has_element)
{
    Targets targets = pointers_targets(pointers, word_at(chain, base));
    for (Target *target = targets.at; target < targets.at + targets.count; target++) {
        target->offset = walk_chain(pointers, chain, base, has_element, target->offset);
    }
    hold(pointers, chain->result, NO_OFFSET, targets);
}

static void follow_sum(Pointers *pointers, Id term, Id sum)
{
    Targets targets = pointers_targets(pointers, term);
    for (guint i = 0; i < targets.count; i++) {
        targets.at[i].offset = NO_OFFSET;
    }
    hold(pointers, sum, NO_OFFSET, targets);
}

static void load(Pointers *pointers, Target from, Id result, int depth)
{
    if (from.offset == NO_OFFSET) {
        return;
    }
    if (spirv_find(pointers->module, from.base)->op == SpvOpFunctionParameter) {
        hold(pointers, result, NO_OFFSET, only(from.base, from.offset, NO_OFFSET));
    }
    hold(pointers, result, NO_OFFSET, held(pointers, from.base, from.offset));
    const GArray *copies = find_holder(pointers, from.base, NO_OFFSET)->copies;
    for (guint i = 0; copies && i < copies->len && depth < DEEPEST_COPY; i++) {
        Copy copy = g_array_index(copies, Copy, i);
        if (from.offset >= copy.start && from.offset < copy.end) {
            copy.source.offset = add_offset(copy.source.offset, from.offset - copy.start);
            load(pointers, copy.source, result, depth + 1);
        }
    }
}

static void add_copy(Pointers *pointers, Holder *variable, Copy copy)
{
    if (!variable->copies) {
        variable->copies = g_array_new(FALSE, FALSE, sizeof(Copy));
    }
    FOR_EACH (const Copy, known, variable->copies) {
        if (known->start == copy.start && known->source.base == copy.source.base) {
            return;
        }
    }
    if (variable->copies->len < MOST_COPIES) {
        g_array_append_val(variable->copies, copy);
        pointers->changed = true;
    }
}

static void follow_copy(Pointers *pointers, const Instruction *copy)
{
    const SpirvModule *module = pointers->module;
    const Targets to = pointers_targets(pointers, word_at(copy, 1));
    const Targets from = pointers_targets(pointers, word_at(copy, 2));
    uint64_t size = 0;
    if (copy->op == SpvOpCopyMemory) {
        size = spirv_layout(pointers->layouts,
                            spirv_operand(module, spirv_type_of(module, word_at(copy, 1)), 3))
                   ->size;
    } else if (!spirv_constant(module, word_at(copy, 3), &size)) {
        return;
    }
    if (to.count == 1 && from.count == 1 && to.at->offset != NO_OFFSET &&
        from.at->offset != NO_OFFSET) {
        add_copy(pointers, find_holder(pointers, to.at->base, NO_OFFSET),
                 (Copy){to.at->offset, to.at->offset + (int)MIN(size, LAYOUT_HUGE), *from.at});
    }
}

static void follow_access(Pointers *pointers, const Instruction *access)
{
    const bool is_load = access->op == SpvOpLoad;
    const Id value = word_at(access, 2);
    if (!is_wide(spirv_type_of(pointers->module, value))) {
        return;
    }
    const Targets places = pointers_targets(pointers, word_at(access, is_load ? 3 : 1));
    for (const Target *place = places.at; place < places.at + places.count; place++) {
        if (is_load) {
            load(pointers, *place, value, 0);
        } else if (place->offset != NO_OFFSET) {
            hold(pointers, place->base, place->offset, pointers_targets(pointers, value));
        }
    }
}

static void follow_call(Pointers *pointers, const Instruction *call)
{
    const Instruction *callee = spirv_operand(pointers->module, call, 3);
    if (callee->op != SpvOpFunction) {
        return;
    }
    for (guint i = 1; 3 + i < call->count && callee[i].op == SpvOpFunctionParameter; i++) {
        flow(pointers, call->words[3 + i], callee[i].result);
    }
    flow(pointers, callee->result, call->result);
}

static void follow(Pointers *pointers, const Instruction *at)
{
    const bool is_folded = at->op == SpvOpSpecConstantOp;
    const SpvOp op = is_folded ? word_at(at, 3) : at->op;
    const guint first = is_folded ? 4 : 3;
    if (op == SpvOpBitcast || op == SpvOpCopyObject || op == SpvOpConvertPtrToU ||
        op_is_among(op, SpvOpConvertUToPtr, SpvOpGenericCastToPtrExplicit)) {
        flow(pointers, word_at(at, first), at->result);
    } else if (op_is_among(op, SpvOpAccessChain, SpvOpPtrAccessChain) ||
               op == SpvOpInBoundsPtrAccessChain) {
        follow_chain(pointers, at, first, op >= SpvOpPtrAccessChain);
    } else if (op == SpvOpIAdd || op == SpvOpISub || op == SpvOpBitwiseAnd) {
        follow_sum(pointers, word_at(at, first), at->result);
        follow_sum(pointers, op == SpvOpISub ? 0 : word_at(at, first + 1), at->result);
    } else if (op == SpvOpSelect) {
        flow(pointers, word_at(at, first + 1), at->result);
        flow(pointers, word_at(at, first + 2), at->result);
    } else if (op == SpvOpPhi) {
        for (guint i = first; i < at->count; i += 2) {
            flow(pointers, at->words[i], at->result);
        }
    } else if (op == SpvOpVariable) {
        seed(pointers, at);
    } else if (op == SpvOpLoad || op == SpvOpStore) {
        follow_access(pointers, at);
    } else if (op == SpvOpCopyMemory || op == SpvOpCopyMemorySized) {
        follow_copy(pointers, at);
    } else if (op == SpvOpFunctionCall) {
        follow_call(pointers, at);
    } else if (op == SpvOpReturnValue) {
        flow(pointers, word_at(at, 1), at->function);
    }
}

/* Callers come before their callees, so that one pass takes the parameters all the way down. */
static void make_pass(Pointers *pointers, bool everywhere)
{
    const SpirvModule *module = pointers->module;
    for (const Instruction *at = module->first; at < module->end; at++) {
        if (!at->function || (everywhere && !spirv_is(module, at->function, MARK_REACHED))) {
            follow(pointers, at);
        }
    }
    for (guint i = 0; i < module->reached->len; i++) {
        for (const Instruction *at = module->reached->pdata[i]; at->op != SpvOpFunctionEnd; at++) {
            follow(pointers, at);
        }
    }
}

Pointers *pointers_trace(const SpirvModule *module, Layouts *layouts, bool everywhere)
{
    Pointers *pointers = g_new(Pointers, 1);
    *pointers = (Pointers){
        module, layouts, g_hash_table_new_full(hash_holder, same_holder, free_holder, NULL), true};
    for (const Instruction *at = module->kernel + 1; at->op == SpvOpFunctionParameter; at++) {
        if (spirv_find(module, at->type)->op == SpvOpTypePointer) {
            seed(pointers, at);
        }
    }
    for (int pass = 0; pass < MOST_PASSES && pointers->changed; pass++) {
        pointers->changed = false;
        make_pass(pointers, everywhere);
    }
    return pointers;
}

void pointers_free(Pointers *pointers)
{
    g_hash_table_unref(pointers->holders);
    g_free(pointers);
}
