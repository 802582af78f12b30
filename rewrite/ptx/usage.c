/*
 * PTX has no types for memory. So this follows each pointer from a parameter to the stores through
 * it, and takes a stored value's type from what flow.h says that its register holds.
 */
#include <string.h>

#include "rewrite/ptx/flow.h"
#include "rewrite/ptx/ptx.h"

enum {
    PASSES = 3 /* a loop may use a register above the place that sets it */
};

typedef enum {
    POINTS_UNKNOWN,
    POINTS_AT_ORIGIN,
    POINTS_AT_PARAMETER,
    POINTS_ON_CHIP, /* local or shared memory */
} Points;

/* What a register holds, or a name stands for. */
typedef struct {
    Points points;
    guint index;  /* of the origin or the parameter */
    bool certain; /* that it is a pointer, and not just an integer as wide as one */
} Known;

typedef struct {
    const PtxModule *module;
    Usage *usage;
    const Flow *flow;
    const Item *function;
    GHashTable *known;
    bool counting; /* this is the last pass */
} Trace;

static Known *entry_of(const Trace *trace, const char *name)
{
    Known *known = g_hash_table_lookup(trace->known, name);
    if (!known) {
        known = g_new0(Known, 1);
        g_hash_table_insert(trace->known, g_strdup(name), known);
        const Item *item = g_hash_table_lookup(trace->module->named, name);
        if (item && item->kind == ITEM_VARIABLE && strstr(item->head, ".global")) {
            *known =
                (Known){POINTS_AT_ORIGIN, usage_origin(trace->usage, -1, 0, name), .certain = true};
        }
    }
    return known;
}

/* Of an operand's first name: the register of [%rd1+8], or of {%f1,%f2}. */
static Known known_of(const Trace *trace, const char *operand)
{
    g_autofree char *name = ptx_next_word(&operand);
    return name ? *entry_of(trace, name) : (Known){0};
}

static void read_parameters(const Trace *trace)
{
    const char *head = trace->module->kernel->head;
    const char *open = strchrnul(head, '(');
    g_autofree char *list = g_strndup(open, strcspn(open, ")"));
    g_auto(GStrv) declarations = g_strsplit(list, ",", -1);
    for (char **declaration = declarations; *declaration && strstr(*declaration, ".param");
         declaration++) {
        char *bracket = strchrnul(*declaration, '[');
        const size_t count = *bracket ? g_ascii_strtoull(bracket + 1, NULL, 0) : 1;
        *bracket = '\0';
        g_auto(GStrv) words = g_strsplit_set(g_strstrip(*declaration), " \t\r\n", -1);
        const char *name = words[0] ? words[g_strv_length(words) - 1] : "";
        const UsedParameter parameter = {g_strdup(strstr(name, "_param_") ? "" : name),
                                         count *
                                             type_or_bytes(ptx_result_type(*declaration))->size};
        *entry_of(trace, name) =
            (Known){POINTS_AT_PARAMETER, .index = trace->usage->parameters->len};
        g_array_append_val(trace->usage->parameters, parameter);
    }
}

/* NULL unless the access may be to global memory, and this is the last pass. */
static Origin *origin_at(const Trace *trace, const char *opcode, const char *where)
{
    const Known address = known_of(trace, where);
    if (!trace->counting || address.points > POINTS_AT_ORIGIN || ptx_has(opcode, "local") ||
        ptx_has(opcode, "shared") || ptx_has(opcode, "param") || ptx_has(opcode, "const")) {
        return NULL;
    }
    return &g_array_index(trace->usage->origins, Origin,
                          address.points == POINTS_AT_ORIGIN ? address.index : 0);
}

static void note_load(const Trace *trace, const char *opcode, const char *where, const char *what)
{
    Origin *origin = origin_at(trace, opcode, where);
    const FlowSet holds = flow_holds(trace->flow, trace->function, what);
    for (const Format *type = format_table; origin && type_is_float(type); type++) {
        origin->declared = holds == flow_set_of(type) ? type : origin->declared;
    }
    if (origin) {
        origin->loaded = true;
    }
}

/* Counts the floats that fit in a store. A double may be stored as two words, if nothing else fits.
 */
static bool count_floats(Origin *origin, FlowSet holds, size_t size, bool several)
{
    bool counted = false;
    for (const Format *type = format_table; type_is_float(type); type++) {
        const bool in_halves = several && !counted && 2 * size == type->size;
        if (holds & flow_set_of(type) && (type->size <= size || in_halves)) {
            origin_count_store(origin, type);
            counted = true;
        }
    }
    return counted;
}

/* Even a .u32 may hold a float: a compiler stores constants and copies structs as integers. */
static void count_bits(Origin *origin, FlowSet holds, const Format *width, bool several)
{
    const bool floats = count_floats(origin, holds, type_or_bytes(width)->size, several);
    const bool integers = holds & FLOW_INTEGER && (floats || !(holds & FLOW_UNKNOWN));
    if (integers || !floats) {
        origin_count_store(origin, integers ? width : NULL);
    }
    origin->width = width;
}

static void note_store(const Trace *trace, const char *opcode, const char *where, const char *what)
{
    Origin *origin = origin_at(trace, opcode, where);
    const Format *nominal = ptx_result_type(opcode);
    const bool counts = ptx_has(opcode, "add") || ptx_has(opcode, "inc") || ptx_has(opcode, "dec");
    if (!origin) {
        return;
    }
    origin->loaded |= ptx_is(opcode, "atom red");
    if (type_is_float(nominal) || counts) {
        origin_count_store(origin, nominal);
    } else {
        count_bits(origin, flow_holds(trace->flow, trace->function, what), nominal,
                   strchr(what, ',') != NULL);
    }
}

static void load_parameter(const Trace *trace, const Statement *statement)
{
    const char *address = statement->operands[1];
    const Known parameter = known_of(trace, address);
    const char *plus = strchr(address, '+');
    size_t offset = plus ? g_ascii_strtoull(plus + 1, NULL, 0) : 0;
    const char *targets = statement->operands[0];
    if (parameter.points != POINTS_AT_PARAMETER ||
        ptx_result_type(statement->opcode) != TYPE(I64)) {
        return;
    }
    for (char *name; (name = ptx_next_word(&targets)); g_free(name), offset += sizeof(uint64_t)) {
        const guint origin = usage_origin(trace->usage, (int)parameter.index, offset, NULL);
        *entry_of(trace, name) = (Known){POINTS_AT_ORIGIN, .index = origin};
    }
}

static void follow_pointer(const Trace *trace, const Statement *statement, Known *result)
{
    const char *opcode = statement->opcode;
    if (ptx_is(opcode, "cvta") && (ptx_has(opcode, "local") || ptx_has(opcode, "shared"))) {
        result->points = POINTS_ON_CHIP;
        return;
    }
    const guint count = g_strv_length(statement->operands);
    for (guint i = ptx_is(opcode, "mad") ? 3 : 1; i < count; i++) {
        const Known operand = known_of(trace, statement->operands[i]);
        if (operand.points && (!result->points || (operand.certain && !result->certain))) {
            *result = (Known){operand.points, operand.index, .certain = operand.certain};
        }
    }
    result->certain |= result->points && ptx_is(opcode, "cvta");
}

static void follow(const Trace *trace, const Statement *statement)
{
    const char *opcode = statement->opcode;
    char *const *operands = statement->operands;
    if (!operands[0] || !operands[1]) {
        return;
    }
    if (ptx_is(opcode, "st red")) {
        note_store(trace, opcode, operands[0], operands[1]);
        return;
    }
    if (ptx_is(opcode, "ld") && ptx_has(opcode, "param")) {
        load_parameter(trace, statement);
    } else if (ptx_is(opcode, "ld ldu")) {
        note_load(trace, opcode, operands[1], operands[0]);
    } else if (ptx_is(opcode, "cp") && ptx_has(opcode, "global")) {
        note_load(trace, "ld", operands[1], "");
    } else if (ptx_is(opcode, "atom") && operands[2]) {
        const bool swaps = ptx_has(opcode, "cas") && operands[3];
        note_store(trace, opcode, operands[1], operands[swaps ? 3 : 2]);
    } else if (ptx_is(opcode, "mov cvta add sub and selp mad") &&
               !type_is_float(ptx_result_type(opcode))) {
        follow_pointer(trace, statement, entry_of(trace, operands[0]));
    }
}

static void set_obstacle(Usage *usage, const char *what, const char *name)
{
    if (!usage->obstacle) {
        usage->obstacle = g_strdup_printf("%s%.200s", what, name);
    }
}

static void look_over(Usage *usage, const Statement *statement)
{
    const char *opcode = statement->opcode;
    usage->has_atomics |= ptx_is(opcode, "atom red");
    if (ptx_is(opcode, "tex tld4 txq suld sust sured suq")) {
        set_obstacle(
            usage,
            "the kernel uses a texture or a surface, which cannot be recorded; give it the "
            "data through a pointer, or choose another kernel with --kernel",
            "");
    }
}

/* A pointer to a function is an address in the recorded module, which no other module shares. */
static void check_indirect_calls(const Trace *trace)
{
    bool calls = false;
    bool points = false;
    FOR_EACH (const Item, item, trace->module->items) {
        points |= item->reached && item->kind == ITEM_VARIABLE &&
                  ptx_names_function(trace->module, strchrnul(item->head, '='));
        for (guint k = 0; item->statements && k < item->statements->len; k++) {
            const Statement *statement = &g_array_index(item->statements, Statement, k);
            calls |= strstr(statement->text, ".callprototype") != NULL;
            points |= ptx_is(statement->opcode, "mov") &&
                      ptx_names_function(trace->module, statement->text);
        }
    }
    if (calls && !points) {
        set_obstacle(
            trace->usage,
            "the kernel calls functions through pointers that were made before it ran, as "
            "with virtual functions; call them directly, or make the objects in the kernel",
            "");
    }
}

static void check_defined(const Trace *trace, const Item *item)
{
    if (g_hash_table_lookup(trace->module->named, item->name) != item ||
        !strstr(item->head, ".extern") || strstr(item->head, ".shared") ||
        ptx_is(item->name, "vprintf malloc free __assertfail")) {
        return;
    }
    set_obstacle(trace->usage,
                 g_str_has_prefix(item->name, "cuda") || g_str_has_prefix(item->name, "__cudaCDP")
                     ? "the kernel calls the CUDA runtime, as to launch others, which cannot be "
                       "replayed; launch them from the host. It calls "
                     : "the kernel needs something from another module; build the program without "
                       "-rdc, or give its whole PTX with --ptx. It lacks ",
                 item->name);
}

bool ptx_usage(GBytes *code, const char *kernel, Usage *usage, GError **error)
{
    g_autoptr(PtxModule) module = ptx_read(code, kernel, error);
    g_autoptr(Flow) flow = module ? flow_new(module) : NULL;
    for (guint i = 0; module && i < module->items->len; i++) {
        const Item *item = module->items->pdata[i];
        g_autoptr(GHashTable) known =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        Trace trace = {module, usage, flow, item, .known = known};
        if (item == module->kernel) {
            read_parameters(&trace);
            check_indirect_calls(&trace);
        } else if (item->reached && item->name) {
            check_defined(&trace, item);
        }
        for (int pass = 1; item->statements && pass <= PASSES; pass++) {
            trace.counting = pass == PASSES;
            for (guint k = 0; k < item->statements->len; k++) {
                follow(&trace, &g_array_index(item->statements, Statement, k));
                look_over(usage, &g_array_index(item->statements, Statement, k));
            }
        }
    }
    return module != NULL;
}
