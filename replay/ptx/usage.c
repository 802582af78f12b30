/*
 * PTX has no types for memory. So this follows each pointer from a parameter to the stores through
 * it, and takes a stored value's type from the instruction that made it.
 */
#include <string.h>

#include "replay/ptx/module.h"
#include "replay/ptx/ptx.h"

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
    ElementType type;
} Known;

typedef struct {
    const PtxModule *module;
    Usage *usage;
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

/* The first type that an opcode or a declaration names. Bits count as an integer. */
static ElementType type_in(const char *text)
{
    ElementType type = ELEMENT_UNKNOWN;
    for (char *word; !type && (word = ptx_next_word(&text)); g_free(word)) {
        word[strcspn(word, "x")] = '\0';
        if (strchr("bsu", word[0]) && word[0] && g_ascii_isdigit(word[1])) {
            type = element_of_integer((unsigned)g_ascii_strtoull(word + 1, NULL, 10));
        } else if (ptx_is(word, "f64 f32 f16 bf16")) {
            element_find(word, &type, NULL);
        }
    }
    return type;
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
                                         count * elements[type_in(*declaration)].size};
        *entry_of(trace, name) =
            (Known){POINTS_AT_PARAMETER, .index = trace->usage->parameters->len};
        g_array_append_val(trace->usage->parameters, parameter);
    }
}

static Origin *origin_at(const Trace *trace, Known address)
{
    return &g_array_index(trace->usage->origins, Origin,
                          address.points == POINTS_AT_ORIGIN ? address.index : 0);
}

/* What is only copied, or is a constant, says little: a float's zero is stored as an integer. */
static void note_access(const Trace *trace, const char *opcode, const char *where, const char *what)
{
    const Known address = known_of(trace, where);
    const ElementType nominal = type_in(opcode);
    const ElementType made = what ? known_of(trace, what).type : ELEMENT_UNKNOWN;
    if (!trace->counting || address.points > POINTS_AT_ORIGIN || ptx_has(opcode, "local") ||
        ptx_has(opcode, "shared") || ptx_has(opcode, "param") || ptx_has(opcode, "const")) {
        return;
    }
    Origin *origin = origin_at(trace, address);
    if (what && (element_is_float(nominal) || made)) {
        origin->stores[element_is_float(made) && !element_is_float(nominal) ? made : nominal]++;
    } else if (!element_is_float(origin->declared) && (what || element_is_float(nominal))) {
        origin->declared = nominal;
    }
}

static void load_parameter(const Trace *trace, const Statement *statement)
{
    const char *address = statement->operands[1];
    const Known parameter = known_of(trace, address);
    const char *plus = strchr(address, '+');
    size_t offset = plus ? g_ascii_strtoull(plus + 1, NULL, 0) : 0;
    const char *targets = statement->operands[0];
    if (parameter.points != POINTS_AT_PARAMETER || type_in(statement->opcode) != ELEMENT_I64) {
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

static void follow_type(const Trace *trace, const Statement *statement)
{
    const char *opcode = statement->opcode;
    ElementType type = type_in(opcode);
    if (!element_is_float(type) && ptx_is(opcode, "ld ldu mov selp shfl prmt")) {
        const bool is_special = strchr(statement->operands[1], '.') && !ptx_is(opcode, "ld ldu");
        type = is_special ? type : known_of(trace, statement->operands[1]).type;
        type = ptx_is(opcode, "ld ldu") ? ELEMENT_UNKNOWN : type;
    }
    const char *targets = statement->operands[0];
    for (char *name; type && (name = ptx_next_word(&targets)); g_free(name)) {
        Known *known = entry_of(trace, name);
        known->type = element_is_float(known->type) ? known->type : type;
    }
}

static void follow(const Trace *trace, const Statement *statement)
{
    const char *opcode = statement->opcode;
    char *const *operands = statement->operands;
    if (!operands[0] || !operands[1]) {
        return;
    }
    if (ptx_is(opcode, "st red")) {
        note_access(trace, opcode, operands[0], operands[1]);
        return;
    }
    if (ptx_is(opcode, "ld") && ptx_has(opcode, "param")) {
        load_parameter(trace, statement);
    } else if (ptx_is(opcode, "ld ldu atom")) {
        note_access(trace, opcode, operands[1], ptx_is(opcode, "atom") ? operands[2] : NULL);
    } else if (ptx_is(opcode, "mov cvta add sub and selp mad") &&
               !element_is_float(type_in(opcode))) {
        follow_pointer(trace, statement, entry_of(trace, operands[0]));
    }
    follow_type(trace, statement);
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
    usage->has_doubles |= ptx_has(opcode, "f64");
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
    for (guint i = 0; i < trace->module->items->len; i++) {
        const Item *item = trace->module->items->pdata[i];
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
    for (guint i = 0; module && i < module->items->len; i++) {
        const Item *item = module->items->pdata[i];
        g_autoptr(GHashTable) known =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        Trace trace = {module, usage, .known = known};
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
