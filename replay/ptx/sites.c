#include "replay/ptx/sites.h"

#include <string.h>

#include "replay/ptx/tricks.h"

static const struct {
    const char *names;
    StepKind kind;
    guint operands;
} operations[] = {
    {"add", STEP_ADD, 2},
    {"sub", STEP_SUBTRACT, 2},
    {"mul", STEP_MULTIPLY, 2},
    {"div", STEP_DIVIDE, 2},
    {"fma mad", STEP_FUSE, 3},
    {"sqrt", STEP_ROOT, 1},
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
    GHashTable *held; /* by register */
} Walk;

static StepType type_of(const char *opcode)
{
    return g_str_has_suffix(opcode, ".f32")   ? STEP_F32
           : g_str_has_suffix(opcode, ".f64") ? STEP_F64
                                              : STEP_VOID;
}

static bool look_up(const Walk *walk, const char *operand, StepType type, Held *value)
{
    const Held *held = g_hash_table_lookup(walk->held, operand);
    *value = held ? *held : (Held){.type = type};
    return held ? held->type == type
                : tricks_constant(walk->definitions, operand, type, &value->bits);
}

static void hold(const Walk *walk, const char *name, Held value)
{
    g_hash_table_replace(walk->held, g_strdup(name), g_memdup2(&value, sizeof value));
}

static uint64_t add_handle(const Walk *walk, const char *text)
{
    g_ptr_array_add(walk->sites->handles, (char *)text);
    return walk->sites->handles->len - 1;
}

static GraphNode *node_of(const Walk *walk, const char *operand, StepType type)
{
    Graph *graph = &walk->sites->graph;
    Held value;
    if (!look_up(walk, operand, type, &value)) {
        value = (Held){type, .node = graph_input(graph, type, add_handle(walk, operand))};
        hold(walk, operand, value);
    }
    return !value.node ? graph_constant(graph, type, value.bits)
           : value.change == STEP_CONSTANT
               ? value.node
               : graph_operation(graph, value.change, value.node, NULL, NULL);
}

static bool is_narrow(const char *opcode)
{
    return strstr(opcode, "f16") || ptx_has(opcode, "tf32") || strstr(opcode, ".e4m3") ||
           strstr(opcode, ".e5m2");
}

/* Why an instruction that rounds can be no site, or NULL. */
static const char *obstacle_to(const Walk *walk, const Statement *statement, StepKind kind)
{
    const char *opcode = statement->opcode;
    if (is_narrow(opcode)) {
        return "narrower than f32";
    }
    if (ptx_has(opcode, "f32x2")) {
        return "packed";
    }
    if (ptx_has(opcode, "rz") || ptx_has(opcode, "rm") || ptx_has(opcode, "rp")) {
        return "directed rounding";
    }
    if (ptx_has(opcode, "sat")) {
        return "saturating";
    }
    return tricks_include(walk->definitions, statement, kind, type_of(opcode))
               ? "a shift or a scaling, as in the math library"
               : NULL;
}

static GraphNode *describe(const Walk *walk, const Statement *statement, StepKind kind)
{
    Graph *graph = &walk->sites->graph;
    const char *opcode = statement->opcode;
    const StepType type = type_of(opcode);
    GraphNode *operands[3] = {0};
    for (int i = 0; statement->operands[i + 1]; i++) {
        operands[i] = node_of(walk, statement->operands[i + 1], type);
    }
    if (kind == STEP_CALL) {
        return graph_call(graph, add_handle(walk, opcode), false, operands[0], operands[1], NULL);
    }
    if (ptx_is(opcode, "rcp")) {
        operands[1] = operands[0];
        operands[0] = graph_constant(graph, type, steps_encode(type, 1));
    }
    return graph_operation(graph, kind, operands[0], operands[1], operands[2]);
}

/* The row of `operations` for an instruction that rounds, or -1. */
static int find_operation(const Statement *statement)
{
    const char *opcode = statement->opcode;
    const bool narrows =
        g_str_has_suffix(opcode, ".f32.f64") || (is_narrow(opcode) && type_of(opcode) != STEP_VOID);
    const bool rounds = ptx_is(opcode, "cvt")
                            ? narrows
                            : type_of(opcode) || is_narrow(opcode) || ptx_has(opcode, "f32x2");
    for (int i = 0; rounds && i < (int)G_N_ELEMENTS(operations); i++) {
        if (ptx_is(opcode, operations[i].names)) {
            return i;
        }
    }
    return -1;
}

/* The instruction's result, if it is a site. */
static GraphNode *visit(const Walk *walk, const Statement *statement)
{
    Graph *graph = &walk->sites->graph;
    const char *opcode = statement->opcode;
    const Whereabouts where = {opcode, walk->function->name, statement->file, statement->line,
                               statement->place};
    const bool has_floats = ptx_has(opcode, "f32") || ptx_has(opcode, "f64") || is_narrow(opcode);
    if (has_floats && ptx_is(opcode, "atom red") && ptx_has(opcode, "add")) {
        graph_leave(graph, &where, "atomic");
    } else if (has_floats && (ptx_has(opcode, "mma") || ptx_has(opcode, "mma_async"))) {
        graph_leave(graph, &where, "on the tensor cores");
    }
    const int row = find_operation(statement);
    if (row < 0) {
        return NULL;
    }
    const bool rough = ptx_has(opcode, "approx") || ptx_has(opcode, "full");
    const StepKind kind = rough && operations[row].operands < 3 ? STEP_CALL : operations[row].kind;
    const bool fits = g_strv_length(statement->operands) == operations[row].operands + 1;
    const char *obstacle =
        fits || is_narrow(opcode) ? obstacle_to(walk, statement, kind) : "not understood";
    if (obstacle) {
        graph_leave(graph, &where, obstacle);
        return NULL;
    }
    Site *site = graph_add_site(graph, &where);
    site->flushes = ptx_has(opcode, "ftz");
    g_hash_table_insert(walk->sites->site_of, (void *)statement, site);
    g_ptr_array_add(site->lanes, describe(walk, statement, kind));
    return site->lanes->pdata[0];
}

/* Whether an instruction only moves what is known, or changes its sign. */
static bool passes_on(const Walk *walk, const Statement *statement, Held *value)
{
    const char *opcode = statement->opcode;
    const StepType type = type_of(opcode);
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
    if (statement->kind != STATEMENT_INSTRUCTION || (result && statement->guard)) {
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
    *sites = (PtxSites){.handles = g_ptr_array_new(), .site_of = g_hash_table_new(NULL, NULL)};
    graph_init(&sites->graph);
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < module->items->len; i++) {
        const Item *item = module->items->pdata[i];
        const GArray *statements = item->statements;
        g_autoptr(GHashTable) definitions = statements ? tricks_find_definitions(statements) : NULL;
        const Walk walk = {sites, item, definitions, held};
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
