#include "rewrite/ptx/translate.h"

#include "rewrite/control.h"
#include "rewrite/ptx/atomic.h"
#include "rewrite/ptx/outline.h"

#define PUT(...) g_string_append_printf(translation->text, __VA_ARGS__)

static const struct {
    const char *arithmetic;
    const char *bits;
} types[] = {[STEP_BOOL] = {"pred", "pred"},
             [STEP_U32] = {"u32", "b32"},
             [STEP_U64] = {"u64", "b64"},
             [STEP_F32] = {"f32", "b32"},
             [STEP_F64] = {"f64", "b64"}};

static const char *const names[] = {
    [STEP_ADD] = "add",
    [STEP_SUBTRACT] = "sub",
    [STEP_MULTIPLY] = "mul",
    [STEP_DIVIDE] = "div",
    [STEP_FMA] = "fma",
    [STEP_SQRT] = "sqrt",
    [STEP_NEGATE] = "neg",
    [STEP_ABSOLUTE] = "abs",
    [STEP_FLOOR] = "cvt.rmi.f64",
    [STEP_RINT] = "cvt.rni.f64",
    [STEP_MAXIMUM] = "max",
    [STEP_MINIMUM] = "min",
    [STEP_APPROX_RECIPROCAL] = "rcp.approx",
    [STEP_APPROX_SQRT] = "sqrt.approx",
    [STEP_AND] = "and",
    [STEP_OR] = "or",
    [STEP_XOR] = "xor",
    [STEP_SHIFT_LEFT] = "shl",
    [STEP_SHIFT_RIGHT] = "shr",
    [STEP_LESS] = "setp.lt",
    [STEP_EQUAL] = "setp.eq",
    [STEP_SELECT] = "selp",
    [STEP_CONVERT] = "cvt",
    [STEP_BITS] = "mov",
};

/* Folding leaves many constants unused, and the driver's compiler takes its time over each line. */
static StepId *find_last_uses(const Graph *graph)
{
    StepId *last_use = g_new0(StepId, graph->steps->len);
    FOR_EACH (const Site, site, graph->sites) {
        FOR_EACH (const StepId, result, site->results) {
            last_use[*result] = G_MAXUINT;
        }
    }
    for (StepId id = graph->steps->len - 1; id > 0; id--) {
        const Step *step = steps_at(graph->steps, id);
        last_use[id] = step->type == STEP_VOID ? id : last_use[id];
        for (int i = 0; last_use[id] && i < 3; i++) {
            last_use[step->operands[i]] = MAX(last_use[step->operands[i]], id);
        }
    }
    return last_use;
}

void translation_init(Translation *translation, const PtxSites *sites)
{
    *translation =
        (Translation){g_string_new(NULL),
                      sites,
                      sites->graph.steps,
                      find_last_uses(&sites->graph),
                      g_string_new(NULL),
                      .outlined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void translation_clear(Translation *translation)
{
    g_string_free(translation->text, TRUE);
    g_string_free(translation->functions, TRUE);
    g_hash_table_unref(translation->outlined);
    g_free(translation->last_use);
}

const char *translate_type(StepType type)
{
    return types[type].arithmetic;
}

static void put_opcode(Translation *translation, const Step *step)
{
    static const char *const directions[] = {".rn", ".rm", ".rp", ".rz"};
    const StepKind kind = step->kind;
    const StepType from = steps_at(translation->steps, step->operands[0])->type;
    const char *type = types[step->type].arithmetic;
    if (kind == STEP_CALL) {
        PUT("%s", (const char *)translation->sites->handles->pdata[step->immediate]);
    } else if (kind == STEP_CONVERT) {
        const bool rounds = step->type >= STEP_F32 && from != STEP_F32;
        PUT("cvt%s.%s.%s", rounds ? ".rn" : "", type, types[from].arithmetic);
    } else if (kind <= STEP_SQRT) {
        /* Naming the direction is also what keeps ptxas from fusing. */
        const char *of_integers = kind == STEP_MULTIPLY ? ".lo" : "";
        PUT("%s%s.%s", names[kind], from >= STEP_F32 ? directions[step->direction] : of_integers,
            type);
    } else if (kind == STEP_BITS || (kind >= STEP_AND && kind <= STEP_SHIFT_RIGHT)) {
        PUT("%s.%s", names[kind], types[step->type].bits);
    } else {
        PUT("%s.%s", names[kind], kind == STEP_SELECT ? type : types[from].arithmetic);
    }
}

static void put_operation(Translation *translation, StepId id, const Step *step)
{
    PUT("\t");
    put_opcode(translation, step);
    PUT(" %%fpmap%u", id);
    for (int i = 0; i < 3 && step->operands[i]; i++) {
        PUT(", %%fpmap%u", step->operands[step->kind == STEP_SELECT ? (i + 1) % 3 : i]);
    }
    PUT(";\n");
}

/*
 * A called function cannot reach its caller's slots, so each call draws from a stream of its own,
 * which the thread's count of such calls names. In a launch with more threads than counters, some
 * share one: their streams still differ, but depend on the order in which they ran.
 */
static void put_thread(Translation *translation, StepId id)
{
    static const char *const levels[][2] = {{"ctaid", "nctaid"}, {"tid", "ntid"}};
    PUT("\t{\n\t.reg .u32 %%fpmap_word;\n\t.reg .u64 %%fpmap_place, %%fpmap_size;\n");
    PUT("\tmov.u64 %%fpmap%u, 0;\n", id);
    for (int i = 0; i < 6; i++) {
        for (int size = 0; size < 2; size++) {
            PUT("\tmov.u32 %%fpmap_word, %%%s.%c;\n\tcvt.u64.u32 %%fpmap_%s, %%fpmap_word;\n",
                levels[i / 3][size], "zyx"[i % 3], size ? "size" : "place");
        }
        PUT("\tmad.lo.u64 %%fpmap%u, %%fpmap%u, %%fpmap_size, %%fpmap_place;\n", id, id);
    }
    if (translation->in_call) {
        translation->counted = true;
        PUT("\tand.b64 %%fpmap_place, %%fpmap%u, %zu;\n", id, translation->counters - 1);
        PUT("\tmov.u64 %%fpmap_size, " CONTROL_COUNTERS ";\n");
        PUT("\tmad.lo.u64 %%fpmap_place, %%fpmap_place, 4, %%fpmap_size;\n");
        PUT("\tatom.global.add.u32 %%fpmap_word, [%%fpmap_place], 1;\n");
        PUT("\tcvt.u64.u32 %%fpmap_size, %%fpmap_word;\n\tadd.u64 %%fpmap_size, %%fpmap_size, "
            "1;\n");
        PUT("\tmad.lo.u64 %%fpmap%u, %%fpmap_size, 0x9e3779b97f4a7c15, %%fpmap%u;\n", id, id);
    }
    if (translation->by_launch) {
        PUT("\tmov.u64 %%fpmap_size, %%gridid;\n");
        PUT("\tmad.lo.u64 %%fpmap%u, %%fpmap_size, 0xd1342543de82ef95, %%fpmap%u;\n", id, id);
    }
    PUT("\t}\n");
}

/* It looks first, so that a million threads with the same news do not queue for one word. */
static void put_set_flag(Translation *translation, const Step *step)
{
    const size_t offset = 4 * step->immediate;
    PUT("\t{\n\t.reg .u32 %%fpmap_word;\n\t.reg .pred %%fpmap_new;\n\tmov.u32 %%fpmap_word, 1;\n");
    PUT("\t@%%fpmap%u ld.volatile.global.u32 %%fpmap_word, [%%fpmap_block+%zu];\n",
        step->operands[0], offset);
    PUT("\tsetp.eq.u32 %%fpmap_new, %%fpmap_word, 0;\n");
    PUT("\t@%%fpmap_new atom.global.cas.b32 %%fpmap_word, [%%fpmap_block+%d], 0, %zu;\n",
        4 * CONTROL_FIRST, offset / 4);
    PUT("\t@%%fpmap_new st.volatile.global.u32 [%%fpmap_block+%zu], 1;\n\t}\n", offset);
}

void translate_step(Translation *translation, StepId id)
{
    const Steps *steps = translation->steps;
    const Step *step = steps_at(steps, id);
    const size_t immediate = step->immediate;
    const char *bits = types[step->type].bits;
    if (step->type != STEP_VOID) {
        PUT("\t.reg .%s %%fpmap%u;\n", types[step->type].arithmetic, id);
    }
    switch (step->kind) {
    case STEP_CONSTANT:
        PUT("\tmov.%s %%fpmap%u, %#zx;\n", bits, id, immediate);
        break;
    case STEP_INPUT:
        PUT("\tmov.%s %%fpmap%u, %s;\n", types[step->type].arithmetic, id,
            (const char *)translation->sites->handles->pdata[immediate]);
        break;
    case STEP_ROUND_TO_F16:
        PUT("\t.reg .b16 %%fpmap_half%u;\n\tcvt.rn.f16.f32 %%fpmap_half%u, %%fpmap%u;\n", id, id,
            step->operands[0]);
        PUT("\tcvt.f32.f16 %%fpmap%u, %%fpmap_half%u;\n", id, id);
        break;
    case STEP_THREAD:
        put_thread(translation, id);
        break;
    case STEP_CONTROL:
        PUT("\tld.global.nc.u32 %%fpmap%u, [%%fpmap_block+%zu];\n", id, 4 * immediate);
        break;
    case STEP_SET_FLAG:
        put_set_flag(translation, step);
        break;
    case STEP_LOAD:
        PUT("\tmov.%s %%fpmap%u, %%fpmap_slot%zu;\n", bits, id, immediate);
        break;
    case STEP_STORE:
        PUT("\tmov.%s %%fpmap_slot%zu, %%fpmap%u;\n",
            types[steps_at(steps, step->operands[0])->type].bits, immediate, step->operands[0]);
        break;
    default:
        put_operation(translation, id, step);
    }
}

void translate_steps(Translation *translation, StepRange range)
{
    for (StepId id = range.first; id < range.end; id++) {
        if (translation->last_use[id]) {
            translate_step(translation, id);
        }
    }
}

void translate_start(Translation *translation)
{
    PUT("\t.reg .u64 %%fpmap_block, %%fpmap_slot%d;\n\t.reg .f32 %%fpmap_slot%d;\n", SLOT_RANDOM,
        SLOT_PEAK);
    PUT("\tmov.u64 %%fpmap_block, " CONTROL_VARIABLE ";\n");
    translate_steps(translation, translation->sites->graph.start);
}

void translate_end(Translation *translation)
{
    const StepRange end = translation->sites->graph.end;
    if (end.first < end.end) {
        PUT("\t{\n");
        translate_steps(translation, end);
        PUT("\t}\n");
    }
}

static void put_site_steps(Translation *translation, const Site *site)
{
    if (!translation->outlines || !outline_steps(translation, site->steps)) {
        translate_steps(translation, site->steps);
    }
}

static void put_result(Translation *translation, const char *target, const Site *site, guint lane)
{
    const StepId result = g_array_index(site->results, StepId, lane);
    PUT("\tmov.%s %s, %%fpmap%u;\n", types[steps_at(translation->steps, result)->type].bits, target,
        result);
}

/* One operand, which may be a vector, made of the site's results from `lane` on. */
static guint put_rounded_operand(Translation *translation, const char *operand, const Site *site,
                                 guint lane)
{
    const guint end = *operand == '{' ? site->results->len : lane + 1;
    PUT("%s", *operand == '{' ? "{" : "");
    for (; lane < end; lane++) {
        PUT("%%fpmap%u%s", g_array_index(site->results, StepId, lane), lane + 1 < end ? ", " : "");
    }
    PUT("%s", *operand == '{' ? "}" : "");
    return end;
}

/* The instruction without its guard, and with any operands that the site rounds. */
static void put_instruction(Translation *translation, const Statement *statement, const Site *site)
{
    PUT("\t%s", statement->opcode);
    for (guint i = 0, lane = 0; statement->operands[i]; i++) {
        PUT("%s", i == 0 ? " " : ", ");
        if (site->role == ROLE_OPERANDS && i >= site->first_operand && lane < site->results->len) {
            lane = put_rounded_operand(translation, statement->operands[i], site, lane);
        } else {
            PUT("%s", statement->operands[i]);
        }
    }
    PUT(";\n");
}

/* Each lane rounds an input, whose handle is the register that the instruction wrote. */
static void put_results_rounded(Translation *translation, const Statement *statement,
                                const Site *site)
{
    put_instruction(translation, statement, site);
    put_site_steps(translation, site);
    for (guint lane = 0; lane < site->lanes->len; lane++) {
        const GraphNode *input = ((const GraphNode *)site->lanes->pdata[lane])->operands[0];
        put_result(translation, translation->sites->handles->pdata[input->immediate], site, lane);
    }
}

static void put_site(Translation *translation, const Statement *statement, const Site *site)
{
    switch (site->role) {
    case ROLE_REPLACES:
        put_site_steps(translation, site);
        put_result(translation, statement->operands[0], site, 0);
        break;
    case ROLE_OPERANDS:
        put_site_steps(translation, site);
        put_instruction(translation, statement, site);
        break;
    case ROLE_RESULTS:
        put_results_rounded(translation, statement, site);
        break;
    case ROLE_ATOMIC:
        atomic_translate(translation, statement, site);
        break;
    }
}

void translate_site(Translation *translation, const Statement *statement, const Site *site)
{
    const char *guard = statement->guard;
    if (guard) {
        PUT("\t@%s%s bra $fpmap_skip%u;\n", *guard == '!' ? "" : "!", guard + (*guard == '!'),
            site->steps.first);
    }
    put_site(translation, statement, site);
    if (guard) {
        PUT("$fpmap_skip%u:\n", site->steps.first);
    }
}
