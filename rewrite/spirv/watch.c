#include "rewrite/spirv/watch.h"

#include <string.h>

#include "rewrite/spirv/functions.h"
#include "rewrite/spirv/lines.h"
#include "rewrite/spirv/recorder.h"
#include "rewrite/spirv/sites.h"
#include "rewrite/watch.h"

typedef struct {
    guint number;
    guint first; /* the word of its first operand */
    guint operands;
    bool mixes_lanes; /* then each operand is represented by its largest lane */
    StepType carrier; /* what the recorder is given */
    Id renamed;
} Watched;

struct SpirvWatch {
    GHashTable *sites; /* a Watched by its result's id */
    Id recorders[STEP_F64 + 1];
};

static const Instruction *element_type(const SpirvModule *module, Id value)
{
    const Instruction *type = spirv_type_of(module, value);
    return type->op == SpvOpTypeVector ? spirv_operand(module, type, 2) : type;
}

static guint lanes_of(const SpirvModule *module, Id value)
{
    const Instruction *type = spirv_type_of(module, value);
    return type->op == SpvOpTypeVector ? word_at(type, 3) : 1;
}

/* Of each number in a value, or 0 unless they are IEEE floats. */
static guint float_bits(const SpirvModule *module, Id value)
{
    const Instruction *type = element_type(module, value);
    const guint lanes = lanes_of(module, value);
    return type->op == SpvOpTypeFloat && type->count == 3 && lanes >= 1 && lanes <= MOST_LANES
               ? word_at(type, 2)
               : 0;
}

static char *write_formula(const Arithmetic *arithmetic, const Watched *site, const char *type)
{
    static const char *const infix[] = {[STEP_ADD] = "$0 + $1",
                                        [STEP_SUBTRACT] = "$0 - $1",
                                        [STEP_MULTIPLY] = "$0 * $1",
                                        [STEP_DIVIDE] = "$0 / $1",
                                        [STEP_FMA] = "$0 * $1 + $2"};
    const StepKind kind = arithmetic->form == FORM_SCALE ? STEP_MULTIPLY : arithmetic->kind;
    if (kind < G_N_ELEMENTS(infix) && infix[kind]) {
        return g_strdup(infix[kind]);
    }
    GString *formula = g_string_new(arithmetic->form == FORM_CONVERT ? type : arithmetic->name);
    for (guint i = 0; i < site->operands; i++) {
        g_string_append_printf(formula, site->mixes_lanes ? "%s{$%u, ...}" : "%s$%u",
                               i == 0 ? "(" : ", ", i);
    }
    g_string_append(formula, arithmetic->form == FORM_WITH_INTEGER ? ", an integer)" : ")");
    return g_string_free(formula, FALSE);
}

/* False if its operands do not fit it. */
static bool plan_site(const SpirvModule *module, const Instruction *instruction,
                      const Arithmetic *arithmetic, Watched *site)
{
    const guint lanes = lanes_of(module, instruction->result);
    const Form form = arithmetic->form;
    guint widest = float_bits(module, instruction->result);
    bool fits = widest > 0 && form != FORM_LEFT && form != FORM_ATOMIC;
    site->first = instruction->op == SpvOpExtInst ? 5 : 3;
    site->operands = arithmetic->operands;
    for (guint i = 0; i < site->operands; i++) {
        const Id operand = word_at(instruction, site->first + i);
        const guint own = lanes_of(module, operand);
        site->mixes_lanes |= own > 1 && (own != lanes || form == FORM_CROSS ||
                                         strstr(arithmetic->name, "normalize"));
        fits &= float_bits(module, operand) > 0;
        widest = MAX(widest, float_bits(module, operand));
    }
    site->carrier = widest == 64 ? STEP_F64 : STEP_F32;
    return fits && widest <= 64;
}

/* A comparison or a wider float cannot be worse than its operands. A store of halves can. */
static bool may_give_birth(const SpirvModule *module, const Instruction *instruction,
                           const Arithmetic *arithmetic)
{
    const guint bits = float_bits(module, instruction->result);
    switch (arithmetic->form) {
    case FORM_CONVERT:
        return bits < float_bits(module, word_at(instruction, 3));
    case FORM_EXACT:
        return bits > 0 || g_str_has_prefix(arithmetic->name, "vstore");
    default:
        return true;
    }
}

static void visit(SpirvWatch *watch, const SpirvModule *module, const Instruction *at,
                  Location where, Rewritten *rewritten, json_t *described)
{
    const Arithmetic *arithmetic = spirv_arithmetic(module, at);
    const guint bits = float_bits(module, at->result);
    Watched site = {.number = (guint)json_array_size(described)};
    if (at->op == SpvOpFunctionCall && bits > 0 &&
        !spirv_is(module, word_at(at, 3), MARK_HAS_BODY)) {
        where.instruction = spirv_function_name(module, word_at(at, 3));
        watch_leave(rewritten, &where);
    } else if ((at->op == SpvOpConvertSToF || at->op == SpvOpConvertUToF) && bits == 16) {
        where.instruction = at->op == SpvOpConvertSToF ? "OpConvertSToF" : "OpConvertUToF";
        site.carrier = STEP_F32;
        record_set_flag(watch_add_site(described, &where, "f16", "f16(an integer)"), "floats",
                        true);
        g_hash_table_insert(watch->sites, GUINT_TO_POINTER(at->result),
                            g_memdup2(&site, sizeof site));
    } else if (arithmetic && may_give_birth(module, at, arithmetic)) {
        where.instruction = arithmetic->name;
        if (!plan_site(module, at, arithmetic, &site)) {
            watch_leave(rewritten, &where);
            return;
        }
        g_autofree char *type = g_strdup_printf("f%u", bits);
        g_autofree char *formula = write_formula(arithmetic, &site, type);
        record_set_flag(watch_add_site(described, &where, type, formula), "floats",
                        site.carrier == STEP_F32);
        g_hash_table_insert(watch->sites, GUINT_TO_POINTER(at->result),
                            g_memdup2(&site, sizeof site));
    }
}

SpirvWatch *spirv_watch_new(const SpirvModule *module, Rewritten *rewritten)
{
    SpirvWatch *watch = g_new0(SpirvWatch, 1);
    watch->sites = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    json_t *described = json_array();
    LineCursor lines = {0};
    for (const Instruction *at = module->first; at < module->end; at++) {
        if (spirv_is(module, at->function, MARK_REACHED)) {
            spirv_follow_lines(module, &lines, at);
            const SourceLine source = spirv_source_line(module, &lines);
            const Location where = {NULL, spirv_function_name(module, at->function), source.file,
                                    source.line, (guint)(at->words - module->words)};
            visit(watch, module, at, where, rewritten, described);
        }
    }
    watch_adopt_sites(rewritten, described);
    return watch;
}

void spirv_watch_free(SpirvWatch *watch)
{
    g_hash_table_unref(watch->sites);
    g_free(watch);
}

Id spirv_watch_rename(SpirvWatch *watch, Builder *builder, Id id)
{
    Watched *site = watch ? g_hash_table_lookup(watch->sites, GUINT_TO_POINTER(id)) : NULL;
    if (site && !site->renamed) {
        site->renamed = builder_id(builder);
    }
    return site ? site->renamed : id;
}

/* A lane of `value`, whose type is that of `like`. A scalar serves for every lane. */
static Id carry(Translator *translator, const Watched *site, Id value, Id like, guint lane)
{
    Builder *builder = translator->builder;
    const Id type = element_type(translator->module, like)->result;
    const Id carrier = builder_type(builder, site->carrier);
    if (spirv_type_of(translator->module, like)->op == SpvOpTypeVector) {
        value = builder_value(builder, SpvOpCompositeExtract, type, WORDS(value, lane));
    }
    return type == carrier ? value : builder_value(builder, SpvOpFConvert, carrier, WORDS(value));
}

static Id carry_operand(Translator *translator, const Watched *site, Id operand, guint lane)
{
    Builder *builder = translator->builder;
    Id largest = carry(translator, site, operand, operand, site->mixes_lanes ? 0 : lane);
    for (guint i = 1; site->mixes_lanes && i < lanes_of(translator->module, operand); i++) {
        const Id next = carry(translator, site, operand, operand, i);
        const Id so_far = spirv_size_key(builder, site->carrier, largest);
        const Id larger =
            builder_value(builder, SpvOpULessThan, builder_type(builder, STEP_BOOL),
                          WORDS(so_far, spirv_size_key(builder, site->carrier, next)));
        largest = builder_value(builder, SpvOpSelect, builder_type(builder, site->carrier),
                                WORDS(larger, next, largest));
    }
    return largest;
}

/* Gives `id` to one lane of the result, as the recorder leaves it. */
static void put_lane(SpirvWatch *watch, Translator *translator, const Instruction *original,
                     guint lane, Id id)
{
    Builder *builder = translator->builder;
    const Watched *site = g_hash_table_lookup(watch->sites, GUINT_TO_POINTER(original->result));
    const Id type = element_type(translator->module, original->result)->result;
    const Id carrier = builder_type(builder, site->carrier);
    const bool is_half = float_bits(translator->module, original->result) == 16;
    Id *recorder = &watch->recorders[site->carrier];
    *recorder = *recorder ? *recorder : builder_id(builder);
    Id numbers[1 + WATCH_OPERANDS] = {
        carry(translator, site, site->renamed, original->result, lane)};
    for (guint i = 0; i < WATCH_OPERANDS; i++) {
        numbers[i + 1] =
            i < site->operands
                ? carry_operand(translator, site, word_at(original, site->first + i), lane)
                : builder_constant(builder, site->carrier, 0);
    }
    const Id checked = type == carrier ? id : builder_id(builder);
    const Id number = builder_constant(builder, STEP_U32, 2 * site->number + is_half);
    builder_join(builder, SECTION_FUNCTIONS, SpvOpFunctionCall,
                 WORDS(carrier, checked, *recorder, translator->control, number),
                 (Words){numbers, G_N_ELEMENTS(numbers)});
    if (checked != id) {
        builder_put(builder, SpvOpFConvert, WORDS(type, id, checked));
    }
}

void spirv_watch_put(SpirvWatch *watch, Translator *translator, const Instruction *original)
{
    Builder *builder = translator->builder;
    if (spirv_find(translator->module, original->type)->op != SpvOpTypeVector) {
        put_lane(watch, translator, original, 0, original->result);
        return;
    }
    const guint lanes = lanes_of(translator->module, original->result);
    Id vector = spirv_watch_rename(watch, builder, original->result);
    for (guint lane = 0; lane < lanes; lane++) {
        const Id number = builder_id(builder);
        const Id next = lane + 1 == lanes ? original->result : builder_id(builder);
        put_lane(watch, translator, original, lane, number);
        builder_put(builder, SpvOpCompositeInsert,
                    WORDS(original->type, next, number, vector, lane));
        vector = next;
    }
}

void spirv_watch_finish(const SpirvWatch *watch, Translator *translator)
{
    for (StepType type = STEP_F32; watch && type <= STEP_F64; type++) {
        if (watch->recorders[type]) {
            spirv_define_recorder(translator, watch->recorders[type], type);
        }
    }
}
