#include "rewrite/ptx/sites.h"

#include <string.h>

#include "rewrite/ptx/flow.h"
#include "rewrite/ptx/generator.h"
#include "rewrite/ptx/idioms.h"
#include "rewrite/ptx/splits.h"

static const struct {
    const char *names;
    StepKind kind;
    guint operands;
} operations[] = {
    {"add", STEP_ADD, 2},
    {"sub", STEP_SUBTRACT, 2},
    {"mul", STEP_MULTIPLY, 2},
    {"div", STEP_DIVIDE, 2},
    {"fma mad", STEP_FMA, 3},
    {"sqrt", STEP_SQRT, 1},
    {"rcp", STEP_DIVIDE, 1},
    {"cvt", STEP_CONVERT, 1},
    {"rsqrt sin cos lg2 ex2 tanh", STEP_CALL, 1},
};

/* What a register is known to hold: a constant, or a node with perhaps a change of sign. */
typedef struct {
    StepType type;
    GraphNode *node;
    StepKind change; /* NEGATE, ABSOLUTE, or else CONSTANT */
    uint64_t bits;
} Held;

typedef struct {
    PtxSites *sites;
    const Item *function;
    GHashTable *definitions;
    GHashTable *splits;    /* from splits_find */
    GHashTable *generator; /* from generator_find */
    GHashTable *held;      /* by register */
    const Flow *flow;
    bool is_whole;
    bool has_warp_match; /* which the emulation of atomics needs */
} Walk;

static bool look_up(const Walk *walk, const char *operand, StepType type, Held *value)
{
    const Held *held = g_hash_table_lookup(walk->held, operand);
    *value = held ? *held : (Held){.type = type};
    return held ? held->type == type
                : idioms_constant(walk->definitions, operand, type, &value->bits);
}

static void hold(const Walk *walk, const char *name, Held value)
{
    g_hash_table_replace(walk->held, g_strdup(name), g_memdup2(&value, sizeof value));
}

static uint64_t add_handle(const Walk *walk, const char *text)
{
    g_ptr_array_add(walk->sites->handles, g_strdup(text));
    return walk->sites->handles->len - 1;
}

static GraphNode *new_input(const Walk *walk, const char *operand, StepType type)
{
    return graph_input(&walk->sites->graph, type, add_handle(walk, operand));
}

static GraphNode *node_of(const Walk *walk, const char *operand, StepType type)
{
    Graph *graph = &walk->sites->graph;
    Held value;
    if (!look_up(walk, operand, type, &value)) {
        value = (Held){type, .node = new_input(walk, operand, type)};
        hold(walk, operand, value);
    }
    return !value.node ? graph_constant(graph, type, value.bits)
           : value.change == STEP_CONSTANT
               ? value.node
               : graph_operation(graph, value.change, value.node, NULL, NULL);
}

static Location locate(const Walk *walk, const Statement *statement)
{
    const SourceLine source = statement->source ? *statement->source : (SourceLine){0};
    return (Location){statement->opcode, walk->function->name, source.file, source.line,
                      statement->place};
}

static Site *add_site(const Walk *walk, const Statement *statement, Role role)
{
    const Location where = locate(walk, statement);
    Site *site = graph_add_site(&walk->sites->graph, &where);
    site->role = role;
    g_hash_table_insert(walk->sites->site_of, (void *)statement, site);
    return site;
}

static void leave(const Walk *walk, const Statement *statement, const char *reason, Binary format)
{
    const Location where = locate(walk, statement);
    graph_leave(&walk->sites->graph, &where, reason, format);
}

static void add_rounding(const Walk *walk, Site *site, GraphNode *value)
{
    g_ptr_array_add(site->lanes,
                    graph_operation(&walk->sites->graph, STEP_NARROW, value, NULL, NULL));
}

/*
 * Some modes pass over such a site, and then do not read its inputs. So these are not kept for
 * later sites, by when their registers could have changed.
 */
static void round_operand(const Walk *walk, Site *site, const char *operand, StepType type)
{
    Held held;
    add_rounding(walk, site,
                 look_up(walk, operand, type, &held) ? node_of(walk, operand, type)
                                                     : new_input(walk, operand, type));
}

static void round_operands(const Walk *walk, const Statement *statement, guint first, guint count)
{
    Site *site = add_site(walk, statement, ROLE_OPERANDS);
    site->first_operand = first;
    for (guint i = first; i < first + count; i++) {
        round_operand(walk, site, statement->operands[i], idioms_type(statement->opcode));
    }
}

/*
 * The math library compares the high word of a double as if it were a float, and round() adds a
 * half toward zero before it truncates. Rounding either to nearest would break it, and so would
 * rounding the quotient that the sine takes its multiple of pi / 2 from.
 */
static bool must_stay_unrounded(const Walk *walk, const char *operand)
{
    const Statement *maker = idioms_maker(walk->definitions, operand);
    const bool unpacks =
        maker && ptx_is(maker->opcode, "mov") && *maker->operands[0] == '{' && maker->operands[1];
    return unpacks ? flow_holds(walk->flow, walk->function, maker->operands[1]) & FLOW_F64
                   : maker &&
                         (idioms_is_directed(maker->opcode) ||
                          g_hash_table_contains(walk->splits, maker)) &&
                         !(flow_uses(walk->flow, walk->function, operand) & FLOW_AS_NUMBER);
}

/* A loop that asks whether its compare-and-swap took must see what the hardware compared. */
static bool tests_swap(const Walk *walk, const Statement *statement)
{
    const char *opcode = statement->opcode;
    return (ptx_has(opcode, "eq") || ptx_has(opcode, "ne") || ptx_has(opcode, "equ") ||
            ptx_has(opcode, "neu")) &&
           flow_uses(walk->flow, walk->function, statement->operands[1]) &
               flow_uses(walk->flow, walk->function, statement->operands[2]) & FLOW_IN_SWAP;
}

static void visit_consumer(const Walk *walk, const Statement *statement)
{
    const char *opcode = statement->opcode;
    const Format *operand_type = ptx_operand_type(opcode);
    const guint first = ptx_is(opcode, "slct") ? 3 : 1;
    const guint count = ptx_is(opcode, "setp set") || strstr(opcode, "x2.f32") ? 2 : 1;
    if (!idioms_type(opcode) || g_strv_length(statement->operands) < first + count) {
        leave(walk, statement, "narrower than f32", type_binary(operand_type));
    } else if (!must_stay_unrounded(walk, statement->operands[first]) &&
               !(count == 2 && tests_swap(walk, statement))) {
        round_operands(walk, statement, first, count);
    }
}

/* That of the registers that a load or a store names, if they hold only floats of its width. */
static StepType type_of_words(const Walk *walk, const Statement *statement, const char *word)
{
    const Format *nominal = ptx_result_type(statement->opcode);
    const Format *real = nominal ? format_sized(NUMBER_FLOAT, nominal->size) : NULL;
    const bool holds =
        real && flow_holds(walk->flow, walk->function, word) == flow_set_of(real) &&
        (type_is_float(nominal) || !flow_is_doubtful(walk->flow, walk->function, word));
    return !holds              ? STEP_VOID
           : real == TYPE(F64) ? STEP_F64
           : real == TYPE(F32) ? STEP_F32
                               : STEP_VOID;
}

/*
 * Whatever does arithmetic on a loaded value rounds it. So a load is a site only if the value's
 * bits are also taken apart, and then not if a compare-and-swap needs them as they are in memory.
 */
static void visit_load(const Walk *walk, const Statement *statement)
{
    const char *targets = statement->operands[0];
    Site *site = NULL;
    for (char *name; (name = ptx_next_word(&targets)); g_free(name)) {
        const FlowSet uses = flow_uses(walk->flow, walk->function, name);
        const StepType type = type_of_words(walk, statement, name);
        if (type && uses & FLOW_AS_BITS && !(uses & FLOW_IN_SWAP)) {
            site = site ? site : add_site(walk, statement, ROLE_RESULTS);
            site->moves = true;
            add_rounding(walk, site, new_input(walk, name, type));
        }
    }
}

/* A value that no site has made is rounded on its way out. */
static void visit_store(const Walk *walk, const Statement *statement)
{
    const char *opcode = statement->opcode;
    const char *value = statement->operands[1];
    if (!value || ptx_has(opcode, "shared") || ptx_has(opcode, "local") ||
        ptx_has(opcode, "param") || !flow_is_raw(walk->flow, walk->function, value)) {
        return;
    }
    g_auto(GStrv) words = g_strsplit_set(value + (*value == '{'), ",}", -1);
    StepType type = type_of_words(walk, statement, value);
    for (char **word = words; *word && **word; word++) {
        type = idioms_type(opcode) || type_of_words(walk, statement, *word) ? type : STEP_VOID;
    }
    Site *site = type && words[0] && *words[0] ? add_site(walk, statement, ROLE_OPERANDS) : NULL;
    for (char **word = words; site && *word && **word; word++) {
        site->first_operand = 1;
        site->moves = true;
        site->copies |= idioms_is_loaded(walk->definitions, *word);
        round_operand(walk, site, *word, type);
    }
}

static void visit_atomic(const Walk *walk, const Statement *statement)
{
    const char *opcode = statement->opcode;
    const StepType type = idioms_type(opcode);
    const guint value = ptx_is(opcode, "atom") ? 2 : 1;
    const Binary format = type_binary(ptx_operand_type(opcode));
    if (!type || !ptx_is(opcode, "atom red") || ptx_has(opcode, "async") ||
        g_strv_length(statement->operands) <= value || *statement->operands[value] == '{') {
        leave(walk, statement, "a packed, narrow or asynchronous atomic", format);
    } else if (!walk->has_warp_match) {
        leave(walk, statement, LEFT_OLD_ATOMIC, format);
    } else {
        Site *site = add_site(walk, statement, ROLE_ATOMIC);
        GraphNode *sum = new_input(walk, PTX_RUNNING_SUM, type);
        GraphNode *term = new_input(walk, statement->operands[value], type);
        g_ptr_array_add(site->lanes,
                        graph_operation(&walk->sites->graph, STEP_ADD, sum, term, NULL));
    }
}

static GraphNode *describe(const Walk *walk, const Statement *statement, StepKind kind)
{
    Graph *graph = &walk->sites->graph;
    const char *opcode = statement->opcode;
    const StepType type = idioms_type(opcode);
    GraphNode *operands[3] = {0};
    for (int i = 0; statement->operands[i + 1]; i++) {
        operands[i] = node_of(walk, statement->operands[i + 1], type);
    }
    if (kind == STEP_CALL) {
        return graph_call(graph, add_handle(walk, opcode), false, operands[0], operands[1],
                          operands[2]);
    }
    if (ptx_is(opcode, "rcp")) {
        operands[1] = operands[0];
        operands[0] = graph_constant(graph, type, steps_encode(type, 1));
    }
    return graph_operation(graph, kind, operands[0], operands[1], operands[2]);
}

/* The row of `operations` for an instruction that rounds, or -1. */
static int find_operation(const char *opcode)
{
    const bool rounds = ptx_is(opcode, "cvt") ? g_str_has_suffix(opcode, ".f32.f64")
                                              : type_is_float(ptx_operand_type(opcode));
    for (int i = 0; rounds && i < (int)G_N_ELEMENTS(operations); i++) {
        if (ptx_is(opcode, operations[i].names)) {
            return i;
        }
    }
    return -1;
}

/* A product with a power of two is exact, but the sum that it may be fused into is not. */
static void visit_idiom(const Walk *walk, const Statement *statement, Idiom idiom)
{
    if (idiom == IDIOM_SCALE && ptx_is(statement->opcode, "fma mad")) {
        Site *site = add_site(walk, statement, ROLE_RESULTS);
        add_rounding(walk, site,
                     new_input(walk, statement->operands[0], idioms_type(statement->opcode)));
    } else {
        leave(walk, statement, "a shift or a scaling, as in the math library", BINARY_NONE);
    }
}

/* If only an integer is made of the result, as round() does, no format's last place matters. */
static void visit_directed(const Walk *walk, const Statement *statement, guint operands)
{
    if (flow_uses(walk->flow, walk->function, statement->operands[0]) & FLOW_AS_NUMBER) {
        leave(walk, statement, "directed rounding",
              type_binary(ptx_result_type(statement->opcode)));
    } else {
        round_operands(walk, statement, 1, operands);
    }
}

static void visit_split(const Walk *walk, const Statement *statement)
{
    const StepType type = idioms_type(statement->opcode);
    Site *site = add_site(walk, statement, ROLE_OPERANDS);
    site->first_operand = 1;
    for (int i = 1; statement->operands[i]; i++) {
        const char *operand = statement->operands[i];
        if (!splits_keep_bits(walk->definitions, operand, type)) {
            round_operand(walk, site, operand, type);
        } else {
            g_ptr_array_add(site->lanes, new_input(walk, operand, type));
        }
    }
}

/* The instruction's result, if steps replace it. */
static GraphNode *visit_arithmetic(const Walk *walk, const Statement *statement, int row)
{
    const char *opcode = statement->opcode;
    const Binary format = type_binary(ptx_result_type(opcode));
    const guint operands = operations[row].operands;
    if (!idioms_type(opcode)) {
        leave(walk, statement, ptx_has(opcode, "f32x2") ? "packed" : "narrower than f32", format);
    } else if (g_strv_length(statement->operands) != operands + 1) {
        leave(walk, statement, "not understood", format);
    } else if (idioms_classify(walk->definitions, statement)) {
        visit_idiom(walk, statement, idioms_classify(walk->definitions, statement));
    } else if (g_hash_table_contains(walk->splits, statement)) {
        visit_split(walk, statement);
    } else if (idioms_is_directed(opcode)) {
        visit_directed(walk, statement, operands);
    } else {
        const bool whole = ptx_has(opcode, "approx") || ptx_has(opcode, "full") ||
                           (ptx_has(opcode, "sat") && !ptx_is(opcode, "cvt"));
        Site *site = add_site(walk, statement, ROLE_REPLACES);
        site->flushes = ptx_has(opcode, "ftz");
        g_ptr_array_add(site->lanes,
                        describe(walk, statement, whole ? STEP_CALL : operations[row].kind));
        return site->lanes->pdata[0];
    }
    return NULL;
}

static bool adds_in_memory(const char *opcode)
{
    return ptx_is(opcode, "atom red cp multimem") && ptx_has(opcode, "add") &&
           type_is_float(ptx_operand_type(opcode));
}

static bool multiplies_float_matrices(const char *opcode)
{
    return ptx_is_matrix_product(opcode) && !ptx_has(opcode, "s32") && !ptx_has(opcode, "i8");
}

/*
 * The library's pow is a function of its own. In a whole module it stays as it is, between rounded
 * operands and a rounded result. So pow(2, 3) is still 8, and the result has its caller's line.
 */
static bool is_library_pow(const Walk *walk, const char *name)
{
    return walk->is_whole && g_str_has_prefix(name, "__internal_accurate_pow");
}

static bool takes_power(const Walk *walk, const Statement *statement)
{
    const Statement *call = statement - 1; /* a body starts with its brace */
    return ptx_is(statement->opcode, "ld") && ptx_is(call->opcode, "call") &&
           g_strv_length(call->operands) > 1 && is_library_pow(walk, call->operands[1]);
}

static void visit_power(const Walk *walk, const Statement *statement)
{
    Site *site = add_site(walk, statement, ROLE_RESULTS);
    GraphNode *power = new_input(walk, statement->operands[0], STEP_F64);
    g_ptr_array_add(site->lanes, graph_call(&walk->sites->graph, add_handle(walk, "mov.f64"), false,
                                            power, NULL, NULL));
}

/* The instruction's result, if steps replace it. */
static GraphNode *visit(const Walk *walk, const Statement *statement)
{
    const char *opcode = statement->opcode;
    if (is_library_pow(walk, walk->function->name) && !ptx_is(opcode, "ld")) {
        return NULL;
    }
    if (g_hash_table_contains(walk->generator, statement)) {
        leave(walk, statement, "integers in doubles, as in cuRAND", BINARY_NONE);
    } else if (idioms_steps_to_neighbour(walk->definitions, statement)) {
        leave(walk, statement, "part of nextafter", binary_of(idioms_type(opcode)));
    } else if (takes_power(walk, statement)) {
        visit_power(walk, statement);
    } else if (adds_in_memory(opcode)) {
        visit_atomic(walk, statement);
    } else if (multiplies_float_matrices(opcode)) {
        leave(walk, statement, LEFT_TENSOR_CORES,
              binary_of(ptx_has(opcode, "f64") ? STEP_F64 : STEP_F32));
    } else if (ptx_is(opcode, "ld ldu")) {
        visit_load(walk, statement);
    } else if (ptx_is(opcode, "st")) {
        visit_store(walk, statement);
    } else if (ptx_consumes_float(opcode)) {
        visit_consumer(walk, statement);
    } else if (find_operation(opcode) >= 0) {
        return visit_arithmetic(walk, statement, find_operation(opcode));
    }
    return NULL;
}

/* Whether an instruction only moves what is known, or changes its sign. */
static bool passes_on(const Walk *walk, const Statement *statement, Held *value)
{
    const char *opcode = statement->opcode;
    const StepType type = idioms_type(opcode);
    if (!type || g_strv_length(statement->operands) != 2 || ptx_has(opcode, "ftz") ||
        !look_up(walk, statement->operands[1], type, value)) {
        return false;
    }
    if (ptx_is(opcode, "neg abs") && value->node && value->change == STEP_CONSTANT) {
        value->change = ptx_is(opcode, "neg") ? STEP_NEGATE : STEP_ABSOLUTE;
        return true;
    }
    return ptx_is(opcode, "mov");
}

/*
 * What is known holds up to a label, which may be reached from elsewhere, or a brace, which may
 * give a name another meaning. A guarded site's steps may be jumped over, so none is used after it.
 */
static void follow(const Walk *walk, const Statement *statement)
{
    GraphNode *result = statement->operands[0] ? visit(walk, statement) : NULL;
    Held value = {result ? result->type : STEP_VOID, .node = result};
    const bool is_site = g_hash_table_contains(walk->sites->site_of, statement);
    if (statement->kind != STATEMENT_INSTRUCTION || (is_site && statement->guard)) {
        g_hash_table_remove_all(walk->held);
    } else if (!statement->guard && (result || passes_on(walk, statement, &value))) {
        hold(walk, statement->operands[0], value);
    } else if (statement->operands[0]) {
        const char *written = statement->operands[0];
        for (char *name; (name = ptx_next_word(&written)); g_free(name)) {
            g_hash_table_remove(walk->held, name);
        }
    }
}

void ptx_sites_init(PtxSites *sites, const PtxModule *module)
{
    *sites = (PtxSites){.handles = g_ptr_array_new_with_free_func(g_free),
                        .site_of = g_hash_table_new(NULL, NULL)};
    graph_init(&sites->graph);
    g_autoptr(Flow) flow = flow_new(module);
    const bool has_warp_match = ptx_target(module) >= 70;
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FOR_EACH (const Item, item, module->items) {
        const GArray *statements = item->spared ? NULL : item->statements;
        g_autoptr(GHashTable) definitions = statements ? idioms_find_definitions(statements) : NULL;
        g_autoptr(GHashTable) splits = statements ? splits_find(flow, item, definitions) : NULL;
        g_autoptr(GHashTable) generator = statements ? generator_find(item, definitions) : NULL;
        const Walk walk = {sites, item, definitions,     splits,        generator,
                           held,  flow, !module->kernel, has_warp_match};
        for (guint k = 0; statements && k < statements->len; k++) {
            follow(&walk, &g_array_index(statements, Statement, k));
        }
    }
}

void ptx_sites_clear(PtxSites *sites)
{
    graph_clear(&sites->graph);
    g_ptr_array_unref(sites->handles);
    g_hash_table_unref(sites->site_of);
}
