#include "rewrite/ptx/flow.h"

#include <string.h>

#include "rewrite/ptx/idioms.h"

typedef enum {
    TO_SOURCES, /* the registers that it is a copy of */
    TO_TAKERS,  /* those that copy it, or are computed from its bits */
    TO_KEEPERS, /* those that may keep its value unrounded: copies, minima, changes of sign */
    EDGE_KINDS
} Edges;

typedef struct {
    FlowSet holds;
    FlowSet uses;
    GSList *edges[EDGE_KINDS];
    bool loaded;   /* from memory whose contents are not followed */
    bool raw;      /* see flow_is_raw */
    bool doubtful; /* see flow_is_doubtful */
    bool computed; /* by an integer or a bitwise instruction... */
    bool counted;  /* ...and by one that treats its operands as numbers */
} Register;

static const char *const spaces[] = {"shared", "local", "param"};

struct Flow {
    GHashTable *functions; /* an Item's table of its Registers by name */
    GPtrArray *registers;
    Register *memory[G_N_ELEMENTS(spaces)]; /* of the functions, and the kernels that call any */
};

/* The function that is being read. */
typedef struct {
    Flow *flow;
    GHashTable *named;
    GHashTable *definitions;
    const Item *function;
    Register *memory[G_N_ELEMENTS(spaces)];
} Scan;

static void free_register(void *data)
{
    Register *reg = data;
    for (Edges edges = 0; edges < EDGE_KINDS; edges++) {
        g_slist_free(reg->edges[edges]);
    }
    g_free(reg);
}

static Register *new_register(Flow *flow)
{
    g_ptr_array_add(flow->registers, g_new0(Register, 1));
    return flow->registers->pdata[flow->registers->len - 1];
}

/* Those of one operand, such as {%r1,%r2}. Literals and the sink, _, are none. */
static GPtrArray *registers_in(const Scan *scan, const char *operand)
{
    GPtrArray *found = g_ptr_array_new();
    for (char *name; operand && (name = ptx_next_word(&operand)); g_free(name)) {
        if (g_ascii_isdigit(*name) || strcmp(name, "_") == 0) {
            continue;
        }
        if (!g_hash_table_contains(scan->named, name)) {
            g_hash_table_insert(scan->named, g_strdup(name), new_register(scan->flow));
        }
        g_ptr_array_add(found, g_hash_table_lookup(scan->named, name));
    }
    return found;
}

static void mark(const Scan *scan, const char *operand, Register marks)
{
    g_autoptr(GPtrArray) registers = registers_in(scan, operand);
    FOR_EACH (Register, reg, registers) {
        reg->holds |= marks.holds;
        reg->uses |= marks.uses;
        reg->loaded |= marks.loaded;
        reg->raw |= marks.raw;
        reg->doubtful |= marks.doubtful || marks.computed;
        reg->computed |= marks.computed;
        reg->counted |= marks.counted;
    }
}

static void add_edge(Register *from, Edges edges, Register *to)
{
    from->edges[edges] = g_slist_prepend(from->edges[edges], to);
}

/* From each register of one operand to each of another. */
static void connect(const Scan *scan, const char *from, Edges edges, const char *to)
{
    g_autoptr(GPtrArray) starts = registers_in(scan, from);
    g_autoptr(GPtrArray) ends = registers_in(scan, to);
    for (guint i = 0; i < starts->len * ends->len; i++) {
        add_edge(starts->pdata[i / ends->len], edges, ends->pdata[i % ends->len]);
    }
}

/* Whether an operand has an integer other than zero, or a special register such as %laneid. */
static bool names_integer(const Scan *scan, const char *operand)
{
    bool found = false;
    for (char *word; operand && !found && (word = ptx_next_word(&operand)); g_free(word)) {
        found = g_ascii_isdigit(*word) ? g_ascii_strtoull(word, NULL, 0) != 0
                                       : !g_hash_table_contains(scan->definitions, word);
    }
    return found;
}

static void connect_copy(const Scan *scan, const char *source, const char *target)
{
    mark(scan, target, (Register){.doubtful = names_integer(scan, source)});
    connect(scan, target, TO_SOURCES, source);
    connect(scan, source, TO_TAKERS, target);
    connect(scan, source, TO_KEEPERS, target);
}

/* The space that an access goes to, if its contents are followed. A kernel's own parameters come
 * from outside, as global memory does. */
static Register *memory_of(const Scan *scan, const char *opcode, const char *address)
{
    g_autofree char *name = ptx_next_word(&address);
    const bool given = name && scan->function->kind == ITEM_KERNEL && ptx_has(opcode, "param") &&
                       ptx_has(scan->function->head, name);
    for (size_t i = 0; i < G_N_ELEMENTS(spaces) && !given; i++) {
        if (ptx_has(opcode, spaces[i])) {
            return scan->memory[i];
        }
    }
    return NULL;
}

static void read_load(const Scan *scan, const Statement *statement)
{
    const FlowSet type = flow_set_of(ptx_result_type(statement->opcode));
    Register *memory = memory_of(scan, statement->opcode, statement->operands[1]);
    mark(scan, statement->operands[0],
         (Register){.holds = type, .loaded = !type && !memory, .raw = true});
    g_autoptr(GPtrArray) targets = registers_in(scan, statement->operands[0]);
    for (guint i = 0; memory && !type && i < targets->len; i++) {
        add_edge(memory, TO_TAKERS, targets->pdata[i]);
    }
}

static void read_store(const Scan *scan, const char *opcode, const char *address, const char *value)
{
    const FlowSet type = flow_set_of(ptx_result_type(opcode));
    Register *memory = memory_of(scan, opcode, address);
    mark(scan, value, (Register){.holds = type, .uses = type | FLOW_AS_NUMBER});
    g_autoptr(GPtrArray) values = registers_in(scan, value);
    for (guint i = 0; memory && i < values->len; i++) {
        add_edge(values->pdata[i], TO_TAKERS, memory);
    }
    if (memory && !type) {
        memory->doubtful |= names_integer(scan, value) || !ptx_is(opcode, "st stmatrix");
    }
}

static void read_atomic(const Scan *scan, const Statement *statement)
{
    char *const *operands = statement->operands;
    const guint last = g_strv_length(statement->operands) - 1;
    read_load(scan, statement);
    read_store(scan, statement->opcode, operands[1], operands[last]);
    if (ptx_has(statement->opcode, "cas")) {
        mark(scan, operands[2], (Register){.uses = FLOW_IN_SWAP});
    }
}

static void read_copy(const Scan *scan, const Statement *statement)
{
    char *const *operands = statement->operands;
    const FlowSet type = flow_set_of(ptx_result_type(statement->opcode));
    const bool is_special = *operands[1] == '%' && strchr(operands[1], '.'); /* as %tid.x is */
    mark(scan, operands[0],
         (Register){.holds = is_special ? FLOW_INTEGER : type,
                    .uses = type,
                    .raw = strchr(operands[1], ',') != NULL});
    connect_copy(scan, operands[1], operands[0]);
    if (*operands[0] == '{' && ptx_has(statement->opcode, "b32")) {
        mark(scan, operands[1], (Register){.doubtful = true}); /* a pair of narrow numbers */
    }
    if (ptx_is(statement->opcode, "selp")) {
        connect_copy(scan, operands[2], operands[0]);
    }
}

static void read_float_arithmetic(const Scan *scan, const Statement *statement)
{
    const char *opcode = statement->opcode;
    const Format *result = ptx_result_type(opcode);
    const bool is_byte_format = ptx_is(opcode, "cvt") && ptx_result_is_minifloat(opcode);
    mark(scan, statement->operands[0],
         (Register){.holds = is_byte_format          ? FLOW_UNKNOWN
                             : type_is_float(result) ? flow_set_of(result)
                                                     : FLOW_INTEGER});
    const bool is_idiom = idioms_classify(scan->definitions, statement);
    const bool from_integer = ptx_is(opcode, "cvt") && type_is_integer(ptx_operand_type(opcode));
    mark(scan, statement->operands[0], (Register){.raw = is_idiom || from_integer});
    FlowSet uses = ptx_is_matrix_product(opcode) ? 0 : flow_set_of(ptx_operand_type(opcode));
    uses |= ptx_rounds_to_integer(opcode) ? 0 : FLOW_AS_NUMBER;
    uses |= is_idiom ? FLOW_AS_BITS : 0;
    for (char **operand = statement->operands + 1; *operand; operand++) {
        mark(scan, *operand, (Register){.uses = uses});
        if (ptx_is(opcode, "min max abs neg copysign")) {
            connect(scan, *operand, TO_KEEPERS, statement->operands[0]);
        }
    }
}

static void read_integer_arithmetic(const Scan *scan, const Statement *statement)
{
    const char *opcode = statement->opcode;
    const bool bitwise = ptx_is(opcode, "and or xor not lop3 shl shr shf bfe bfi prmt");
    const bool orders = ptx_is(opcode, "setp") && !ptx_has(opcode, "eq") && !ptx_has(opcode, "ne");
    const bool passes_bits = bitwise || ptx_is(opcode, "add sub min max redux");
    mark(scan, statement->operands[0], (Register){.computed = true, .counted = !bitwise});
    for (char **operand = statement->operands + 1; *operand; operand++) {
        mark(scan, *operand, (Register){.uses = bitwise || orders ? FLOW_AS_BITS : 0});
        if (passes_bits) {
            connect(scan, *operand, TO_TAKERS, statement->operands[0]);
        }
    }
}

static void read_instruction(const Scan *scan, const Statement *statement)
{
    const char *opcode = statement->opcode;
    char *const *operands = statement->operands;
    const bool has_floats =
        type_is_float(ptx_result_type(opcode)) || type_is_float(ptx_operand_type(opcode));
    if (ptx_is(opcode, "ld ldu ldmatrix") || g_str_has_prefix(opcode, "tcgen05.ld")) {
        read_load(scan, statement);
    } else if (ptx_is(opcode, "st red stmatrix")) {
        read_store(scan, opcode, operands[0], operands[1]);
    } else if (ptx_is(opcode, "atom")) {
        read_atomic(scan, statement);
    } else if (ptx_is(opcode, "cp")) {
        scan->memory[0]->holds |= FLOW_UNKNOWN;
    } else if (ptx_is(opcode, "mov selp shfl movmatrix") ||
               (ptx_is(opcode, "cvt") && !has_floats)) {
        read_copy(scan, statement);
    } else if (*operands[0] != '[' && !ptx_is(opcode, "call bar barrier")) {
        (has_floats ? read_float_arithmetic : read_integer_arithmetic)(scan, statement);
    }
}

static void read_function(Flow *flow, const Item *function)
{
    g_autoptr(GHashTable) definitions = idioms_find_definitions(function->statements);
    Scan scan = {flow, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), definitions,
                 .function = function};
    const bool is_alone = function->kind == ITEM_KERNEL && !function->calls;
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        scan.memory[i] = is_alone ? new_register(flow) : flow->memory[i];
    }
    g_hash_table_insert(flow->functions, (void *)function, scan.named);
    FOR_EACH (const Statement, statement, function->statements) {
        if (statement->operands[0] && statement->operands[1]) {
            read_instruction(&scan, statement);
        }
    }
}

/* One step along an edge. It says whether the second register gained anything. */
typedef bool Passing(const Register *from, Register *to);

static bool gain(FlowSet *set, FlowSet more)
{
    const bool grows = more & ~*set;
    *set |= more;
    return grows;
}

static bool pass_uses(const Register *from, Register *to)
{
    return gain(&to->uses, from->uses);
}

static bool pass_floats(const Register *from, Register *to)
{
    return gain(&to->holds, from->holds & FLOW_FLOATS);
}

/* A float whose sign is flipped or whose exponent is added to is still a float, and no integer. */
static bool pass_the_rest(const Register *from, Register *to)
{
    const bool settled = to->counted || (to->computed && to->holds & FLOW_FLOATS);
    return !settled && gain(&to->holds, from->holds);
}

static bool pass_raw(const Register *from, Register *to)
{
    const bool grows = from->raw && !to->raw;
    to->raw |= from->raw;
    return grows;
}

static bool pass_doubt(const Register *from, Register *to)
{
    const bool grows = from->doubtful && !to->doubtful;
    to->doubtful |= from->doubtful;
    return grows;
}

static void spread(const Flow *flow, Passing *pass, Edges edges)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_extend(pending, flow->registers, NULL, NULL);
    while (pending->len > 0) {
        const Register *from = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        for (GSList *edge = from->edges[edges]; edge; edge = edge->next) {
            if (pass(from, edge->data)) {
                g_ptr_array_add(pending, edge->data);
            }
        }
    }
}

/* The math library compares the high word of a double as if it were a float. */
static void type_load_by_its_uses(void *data, void *unused G_GNUC_UNUSED)
{
    Register *reg = data;
    const FlowSet used = reg->uses & FLOW_FLOATS;
    if (reg->loaded) {
        reg->holds |= used & FLOW_F64 ? FLOW_F64 : used ? used : FLOW_UNKNOWN;
    }
}

static void type_integer(void *data, void *unused G_GNUC_UNUSED)
{
    Register *reg = data;
    reg->holds |= reg->counted && !(reg->holds & FLOW_FLOATS) ? FLOW_INTEGER : 0;
}

Flow *flow_new(const PtxModule *module)
{
    Flow *flow = g_new0(Flow, 1);
    flow->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    flow->registers = g_ptr_array_new_with_free_func(free_register);
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        flow->memory[i] = new_register(flow);
    }
    FOR_EACH (const Item, item, module->items) {
        if (item->statements && !item->spared) {
            read_function(flow, item);
        }
    }
    spread(flow, pass_uses, TO_SOURCES);
    g_ptr_array_foreach(flow->registers, type_load_by_its_uses, NULL);
    spread(flow, pass_floats, TO_TAKERS);
    g_ptr_array_foreach(flow->registers, type_integer, NULL);
    spread(flow, pass_the_rest, TO_TAKERS);
    spread(flow, pass_raw, TO_KEEPERS);
    spread(flow, pass_doubt, TO_TAKERS);
    return flow;
}

void flow_free(Flow *flow)
{
    g_hash_table_unref(flow->functions);
    g_ptr_array_unref(flow->registers);
    g_free(flow);
}

static Register gather(const Flow *flow, const Item *function, const char *operand)
{
    GHashTable *named = g_hash_table_lookup(flow->functions, function);
    Register all = {0};
    for (char *name; (name = ptx_next_word(&operand)); g_free(name)) {
        const Register *reg = g_hash_table_lookup(named, name);
        all.holds |= reg ? reg->holds : 0;
        all.uses |= reg ? reg->uses : 0;
        all.raw |= reg && reg->raw;
        all.doubtful |= reg && reg->doubtful;
    }
    return all;
}

FlowSet flow_holds(const Flow *flow, const Item *function, const char *operand)
{
    return gather(flow, function, operand).holds;
}

FlowSet flow_uses(const Flow *flow, const Item *function, const char *operand)
{
    return gather(flow, function, operand).uses;
}

bool flow_is_raw(const Flow *flow, const Item *function, const char *operand)
{
    return gather(flow, function, operand).raw;
}

bool flow_is_doubtful(const Flow *flow, const Item *function, const char *operand)
{
    return gather(flow, function, operand).doubtful;
}
