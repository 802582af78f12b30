#include "rewrite/ptx/watch/stretch.h"

#include <string.h>

#include "rewrite/ptx/watch/rerun.h"

#define PUT(text, ...) g_string_append_printf(text, __VA_ARGS__)

/* In sites. A stretch's inputs stay in registers until it ends, so a long one crowds them. */
enum {
    LONG_STRETCH = 24,
    LONGEST_STRETCH = 64, /* if ending sooner would part a product from its sum */
};

/* What a register holds at some point of the stretch. */
typedef struct Value Value;

struct Value {
    const Register *reg; /* or NULL */
    const char *name;    /* of a register that still has it where the stretch ends, or NULL */
    Cell cell;           /* in the second pass */
    bool is_input;
    guint uses; /* how many times the stretch has named the register since it first wrote it */

    /* Of a site's result. `source` leads there from what only changes its sign or its type. */
    Value *source;
    Packing packing;
    bool is_passed_on; /* by later arithmetic, so that it needs no test */
    guint site_uses;   /* as an operand of a site */
    const char *cause; /* has the worst rank that the inputs force on it; NULL for 0 */
};

struct Stretch {
    GString *text;
    GString *functions;
    size_t start; /* of the function's declarations, in the text */
    Spares spares;
    Rerun rerun;
    GString *causes;      /* the code that finds them */
    GPtrArray *values;    /* in order */
    GHashTable *products; /* the Registers that have been given a product since the last branch */
    guint length;
    guint first_site;
    CheckedCells cells; /* of the site at hand */
    const char *cause;
};

Stretch *stretch_new(GString *text, GString *functions)
{
    Stretch stretch = {text,
                       functions,
                       text->len,
                       .causes = g_string_new(NULL),
                       .values = g_ptr_array_new_with_free_func(g_free),
                       .products = g_hash_table_new(NULL, NULL)};
    rerun_init(&stretch.rerun);
    return g_memdup2(&stretch, sizeof stretch);
}

void stretch_finish(Stretch *stretch)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    rerun_declare(&stretch->rerun, declarations);
    spares_declare(&stretch->spares, declarations);
    g_string_insert(stretch->text, (gssize)stretch->start, declarations->str);
    rerun_clear(&stretch->rerun);
    g_string_free(stretch->causes, TRUE);
    g_ptr_array_unref(stretch->values);
    g_hash_table_unref(stretch->products);
    g_free(stretch);
}

bool stretch_is_full(const Stretch *stretch, guint index)
{
    bool parts_product = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, stretch->products);
    for (void *key; stretch->length >= LONG_STRETCH && g_hash_table_iter_next(&each, &key, NULL);) {
        const GPtrArray *readers = ((const Register *)key)->readers;
        parts_product |= ((const Access *)readers->pdata[readers->len - 1])->index >= index;
    }
    return stretch->length >= (parts_product ? LONGEST_STRETCH : LONG_STRETCH);
}

static Value *latest(const Stretch *stretch, const Register *reg)
{
    for (guint i = stretch->values->len; i-- > 0;) {
        Value *value = stretch->values->pdata[i];
        if (value->reg == reg) {
            return value;
        }
    }
    return NULL;
}

bool stretch_touches(const Stretch *stretch, const Access *access)
{
    FOR_EACH (const Value, value, stretch->values) {
        if (!value->is_input && (g_ptr_array_find(access->reads, value->reg, NULL) ||
                                 g_ptr_array_find(access->writes, value->reg, NULL))) {
            return true;
        }
    }
    return false;
}

bool stretch_may_be_hidden(const Stretch *stretch)
{
    FOR_EACH (const Value, value, stretch->values) {
        if (!value->is_input && value->reg->is_hidden) {
            return true;
        }
    }
    return false;
}

static Value *add_value(Stretch *stretch, Value value)
{
    g_ptr_array_add(stretch->values, g_memdup2(&value, sizeof value));
    return stretch->values->pdata[stretch->values->len - 1];
}

/* A name for what a register holds now that is still good where the stretch ends. */
static const char *preserve(Stretch *stretch, const Register *reg, guint next_index)
{
    const GPtrArray *writers = reg->writers;
    const Access *last = writers->len > 0 ? writers->pdata[writers->len - 1] : NULL;
    if (reg->is_outer && !reg->is_hidden && (!last || last->index < next_index)) {
        return reg->name;
    }
    const char *copy = spares_take(&stretch->spares, reg->bits);
    spares_put_move(stretch->text, reg->bits, copy, reg->name);
    return copy;
}

/* An input that had to be copied is taken afresh, since a load may have changed its register. */
static Value *value_of(Stretch *stretch, const Access *access, const Register *reg)
{
    Value *known = latest(stretch, reg);
    if (known && (!known->is_input || known->name == reg->name)) {
        return known;
    }
    const char *name = preserve(stretch, reg, access->index);
    return add_value(stretch, (Value){reg, name, rerun_input(&stretch->rerun, reg->bits, name),
                                      .is_input = true});
}

static const char *read_again(Stretch *stretch, const Access *access, const Register *reg)
{
    if (!reg->product) {
        return rerun_load(&stretch->rerun, value_of(stretch, access, reg)->cell);
    }
    const Statement *product = reg->product->statement;
    const char *factors[2];
    for (int i = 0; i < 2; i++) {
        const Register *factor = registers_find(reg->product->reads, product->operands[i + 1]);
        factors[i] = factor ? read_again(stretch, access, factor) : product->operands[i + 1];
    }
    const char *spare = spares_take(&stretch->rerun.spares, reg->bits);
    PUT(stretch->rerun.body, "\t%s %s, %s, %s;\n", product->opcode, spare, factors[0], factors[1]);
    if (reg->negated) {
        PUT(stretch->rerun.body, "\tneg%s %s, %s;\n", strrchr(product->opcode, '.'), spare, spare);
    }
    return spare;
}

/* An operand or a guard with other registers: `names` has one for each of `some`. */
static void put_renamed(GString *line, const char *text, GPtrArray *some, const char **names)
{
    const char *copied = text;
    for (char *word; (word = ptx_next_word(&text)); g_free(word)) {
        guint index = 0;
        if (g_ptr_array_find(some, registers_find(some, word), &index)) {
            g_string_append_len(line, copied, text - strlen(word) - copied);
            g_string_append(line, names[index]);
            copied = text;
        }
    }
    g_string_append(line, copied);
}

static void put_again(GString *text, const Access *access, const char **sources,
                      const char **targets)
{
    const Statement *statement = access->statement;
    PUT(text, "\t%s", statement->guard ? "@" : "");
    put_renamed(text, statement->guard ? statement->guard : "", access->reads, sources);
    PUT(text, " %s ", statement->opcode);
    put_renamed(text, statement->operands[0], access->writes, targets);
    for (char **operand = statement->operands + 1; *operand; operand++) {
        PUT(text, ", ");
        put_renamed(text, *operand, access->reads, sources);
    }
    PUT(text, ";\n");
}

/* Gives the value of the last register that it writes. */
static Value *do_again(Stretch *stretch, const Access *access)
{
    g_autofree const char **sources = g_new(const char *, access->reads->len);
    g_autofree const char **targets = g_new(const char *, access->writes->len);
    for (guint i = 0; i < access->reads->len; i++) {
        sources[i] = read_again(stretch, access, access->reads->pdata[i]);
        Value *value = latest(stretch, access->reads->pdata[i]);
        if (value && !value->is_input) {
            value->uses++;
        }
    }
    for (guint i = 0; i < access->writes->len; i++) {
        const Register *reg = access->writes->pdata[i];
        targets[i] = access->statement->guard ? read_again(stretch, access, reg)
                                              : spares_take(&stretch->rerun.spares, reg->bits);
    }
    put_again(stretch->rerun.body, access, sources, targets);
    Value *result = NULL;
    for (guint i = 0; i < access->writes->len; i++) {
        const Register *reg = access->writes->pdata[i];
        const Value *before = latest(stretch, reg);
        result = add_value(stretch,
                           (Value){reg, .cell = rerun_store(&stretch->rerun, reg->bits, targets[i]),
                                   .uses = (before ? before->uses : 0) + 1});
    }
    return result;
}

/* Whatever passes on an infinity passes on a NaN, and so does any other site. */
static void add_cause(Stretch *stretch, const char *rank, bool passes_infinity)
{
    const char *cause = spares_take(&stretch->spares, 32);
    PUT(stretch->causes, "\tand.b32 %s, %s, %d;\n", cause, rank, passes_infinity ? 3 : 2);
    if (stretch->cause) {
        PUT(stretch->causes, "\tmax.u32 %s, %s, %s;\n", cause, cause, stretch->cause);
    }
    stretch->cause = cause;
}

static void take_operand(Stretch *stretch, const Access *access, const WatchSite *site, guint index)
{
    Value *value = value_of(stretch, access, site->operands[index]);
    Value *source = value->source ? value->source : value;
    const bool passes = site->passes_infinity[index];
    stretch->cells.operands[index] = value->cell;
    if (site->is_choice) {
        return;
    }
    if (value->is_input && !value->cause) {
        value->cause =
            screen_put_rank(stretch->causes, &stretch->spares, value->name, site->operand, false);
    }
    if (source->cause && !access->statement->guard && site->operand.lanes == site->result.lanes) {
        add_cause(stretch, source->cause, passes);
    }
    source->is_passed_on |= passes;
    value->site_uses++;
}

static void take_condition(Stretch *stretch, const Access *access, int which, const char *text,
                           bool negate)
{
    const Register *reg = registers_find(access->reads, text + (*text == '!'));
    stretch->cells.conditions[which] = reg ? value_of(stretch, access, reg)->cell : (Cell){0};
    stretch->cells.negated[which] = (*text == '!') != negate;
}

/* Before the instruction, which may overwrite its operands. */
static void begin_site(Stretch *stretch, const Access *access, const WatchSite *site)
{
    const Statement *statement = access->statement;
    stretch->cells = (CheckedCells){0};
    stretch->cause = NULL;
    for (guint i = 0; i < site->count; i++) {
        if (site->operands[i]) {
            take_operand(stretch, access, site, i);
        }
    }
    if (statement->guard) {
        take_condition(stretch, access, 0, statement->guard, false);
    }
    if (site->chosen_if != 0) {
        take_condition(stretch, access, 1, statement->operands[3], site->chosen_if < 0);
    }
    stretch->first_site = stretch->length++ == 0 ? site->index : stretch->first_site;
}

static void end_site(Stretch *stretch, const WatchSite *site, Value *result)
{
    result->packing = site->result;
    result->cause = stretch->cause;
    stretch->cells.result = result->cell;
    rerun_check(&stretch->rerun, site, &stretch->cells);
}

void stretch_put_fused(Stretch *stretch, const Access *access)
{
    FOR_EACH (const Register, reg, access->reads) {
        if (reg->product && !g_hash_table_contains(stretch->products, reg)) {
            stretch_put_fused(stretch, reg->writers->pdata[0]);
        }
    }
    PUT(stretch->text, "%s\n", access->statement->text);
    if (registers_is_product(access)) {
        g_hash_table_add(stretch->products, access->writes->pdata[0]);
    }
}

void stretch_add(Stretch *stretch, const Access *access, const WatchSite *site)
{
    Value *copied =
        !site && watch_keeps_rank(access) ? latest(stretch, access->reads->pdata[0]) : NULL;
    if (site) {
        begin_site(stretch, access, site);
    }
    Value *result = do_again(stretch, access);
    stretch_put_fused(stretch, access);
    if (site) {
        result->name = preserve(stretch, result->reg, access->index + 1);
        end_site(stretch, site, result);
    } else if (copied) {
        result->source = copied->source ? copied->source : copied;
    }
}

void stretch_begin_replaced(Stretch *stretch, const Access *access, const WatchSite *site)
{
    stretch_end(stretch, access->index);
    begin_site(stretch, access, site);
}

void stretch_end_replaced(Stretch *stretch, const Access *access, const WatchSite *site)
{
    const Register *reg = access->writes->pdata[0];
    const Cell cell = rerun_input(&stretch->rerun, reg->bits, reg->name);
    end_site(stretch, site, add_value(stretch, (Value){reg, reg->name, .cell = cell}));
    stretch_end(stretch, access->index + 1);
}

static const char *space_of(const char *opcode)
{
    return strstr(opcode, "shared::cluster") ? ".shared::cluster"
           : ptx_has(opcode, "shared")       ? ".shared"
           : ptx_has(opcode, "global")       ? ".global"
                                             : "";
}

/* A reduction becomes an atomic that returns what the cell held, from which the sum follows. */
void stretch_put_atomic(Stretch *stretch, const Access *access, const WatchSite *site)
{
    const Statement *statement = access->statement;
    const char *opcode = statement->opcode;
    const int bits = (int)(8 * site->result.type->size * site->result.lanes);
    char **address = statement->operands + ptx_is(opcode, "atom");
    g_autofree char *rest = g_strjoinv(", ", address);
    g_autofree char *guard = g_strconcat(statement->guard ? "@" : "", statement->guard, NULL);
    const char *held = spares_take(&stretch->spares, bits);
    const char *sum = spares_take(&stretch->spares, bits);
    stretch_begin_replaced(stretch, access, site);
    spares_put_move(stretch->text, bits, held, "0");
    PUT(stretch->text, "\t%s atom%s %s, %s;\n", guard, strchr(opcode, '.'), held, rest);
    PUT(stretch->text, "\tadd.rn%s %s, %s, %s;\n", strrchr(opcode, '.'), sum, held, address[1]);
    add_cause(stretch,
              screen_put_rank(stretch->causes, &stretch->spares, held, site->result, false), true);
    stretch->cells.operands[0] = rerun_input(&stretch->rerun, bits, held);
    const Cell cell = rerun_input(&stretch->rerun, bits, sum);
    end_site(stretch, site, add_value(stretch, (Value){NULL, sum, .cell = cell}));
    rerun_output(&stretch->rerun, cell, sum);
    PUT(stretch->rerun.after, "\tst.volatile%s.b%d %s, %s;\n", space_of(opcode), bits, address[0],
        sum);
    stretch_end(stretch, access->index);
    if (access->writes->len == 1) {
        PUT(stretch->text, "\t%s mov.b%d %s, %s;\n", guard, bits, statement->operands[0], held);
    }
}

static bool is_read_outside(const Stretch *stretch, const Value *value, guint index)
{
    const Register *reg = value->reg;
    return reg && !value->is_input && value == latest(stretch, reg) && reg->scope_end >= index &&
           value->uses < reg->readers->len + reg->writers->len;
}

/* Whether anything but a site of the stretch reads a site's result, or a copy of it. */
static bool escapes(const Stretch *stretch, const Value *result)
{
    guint reads = 0;
    guint explained = 0;
    FOR_EACH (const Value, value, stretch->values) {
        if (value == result || value->source == result) {
            reads += value->reg ? watch_count_uses(value->reg) : 1;
            explained += value->site_uses + (value != result);
        }
    }
    return explained < reads;
}

/*
 * A birth can matter only if it makes a result worse than the inputs alone would, and that is seen
 * in a result which is tested or which escapes.
 */
static void put_search_for_causes(Stretch *stretch)
{
    GString *text = stretch->text;
    g_string_append(text, stretch->causes->str);
    spares_put_move(text, 1, SUSPECT, "0");
    FOR_EACH (const Value, value, stretch->values) {
        if (value->packing.type && (!value->is_passed_on || escapes(stretch, value))) {
            const char *rank =
                screen_put_rank(text, &stretch->spares, value->name, value->packing, true);
            PUT(text, "\tsetp.gt.or.u32 %s, %s, %s, %s;\n", SUSPECT, rank,
                value->cause ? value->cause : "0", SUSPECT);
        }
    }
}

/* Nothing can pass on the last site's result, so that is the last to be tested. */
static void put_tests(const Stretch *stretch)
{
    guint sites = 0;
    screen_put_start(stretch->text);
    FOR_EACH (const Value, value, stretch->values) {
        sites += value->packing.type != NULL;
        if (value->packing.type && !value->is_passed_on) {
            screen_put_test(stretch->text, value->name, value->packing, sites == stretch->length);
        }
    }
}

void stretch_end(Stretch *stretch, guint index)
{
    GString *text = stretch->text;
    if (stretch->length == 0) {
        return;
    }
    put_tests(stretch);
    FOR_EACH (const Value, value, stretch->values) {
        if (is_read_outside(stretch, value, index)) {
            rerun_output(&stretch->rerun, value->cell, value->reg->name);
        }
    }
    PUT(text, "\t@!%s bra $fpmap_screened%u;\n", SUSPECT, stretch->first_site);
    put_search_for_causes(stretch);
    PUT(text, "\t@!%s bra $fpmap_screened%u;\n", SUSPECT, stretch->first_site);
    rerun_finish(&stretch->rerun, stretch->first_site, text, stretch->functions);
    PUT(text, "$fpmap_screened%u:\n", stretch->first_site);
    g_string_truncate(stretch->causes, 0);
    g_ptr_array_set_size(stretch->values, 0);
    g_hash_table_remove_all(stretch->products);
    stretch->length = 0;
}
