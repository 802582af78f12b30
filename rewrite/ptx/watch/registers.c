#include "rewrite/ptx/watch/registers.h"

#include <string.h>

enum {
    LONGEST_CHAIN = 4 /* of moves and negations between a product and its sum */
};

typedef struct {
    GHashTable *widths; /* an int by a declared name; that of %r<9> is under "%r<" */
    GHashTable *named;  /* the Registers that have been used */
} Scope;

static void free_register(void *data)
{
    Register *reg = data;
    g_free(reg->name);
    g_ptr_array_unref(reg->readers);
    g_ptr_array_unref(reg->writers);
    g_free(reg);
}

Register *registers_find(const GPtrArray *some, const char *name)
{
    FOR_EACH (Register, reg, some) {
        if (g_str_equal(reg->name, name)) {
            return reg;
        }
    }
    return NULL;
}

bool registers_is_boundary(const Statement *statement)
{
    return statement->kind == STATEMENT_LABEL ||
           ptx_is(statement->opcode, "bra brx call ret exit trap");
}

/* ptxas expands these, with a branch to their slow path, before it fuses anything. */
static bool has_hidden_branch(const char *opcode)
{
    return ptx_is(opcode, "div rem sqrt rcp") &&
           (strstr(opcode, ".r") || ptx_has(opcode, "s64") || ptx_has(opcode, "u64"));
}

bool registers_is_product(const Access *access)
{
    return access->writes->len == 1 && ((const Register *)access->writes->pdata[0])->product;
}

static const int *declared_width(const Scope *scope, const char *name)
{
    const int *width = g_hash_table_lookup(scope->widths, name);
    size_t stem = strlen(name);
    while (!width && stem > 1 && g_ascii_isdigit(name[stem - 1])) {
        g_autofree char *family = g_strdup_printf("%.*s<", (int)--stem, name);
        width = g_hash_table_lookup(scope->widths, family);
    }
    return width;
}

/* In the outermost `depth` scopes. NULL for a word that is no register. */
static Register *resolve(Registers *registers, const GArray *scopes, guint depth, const char *name)
{
    while (depth-- > 0) {
        const Scope *scope = &g_array_index(scopes, Scope, depth);
        Register *reg = g_hash_table_lookup(scope->named, name);
        const int *width = reg ? NULL : declared_width(scope, name);
        if (width) {
            reg = g_new(Register, 1);
            *reg = (Register){g_strdup(name), *width, depth == 0, .readers = g_ptr_array_new(),
                              .writers = g_ptr_array_new()};
            g_ptr_array_add(registers->all, reg);
            g_hash_table_insert(scope->named, reg->name, reg);
            Register *outer = resolve(registers, scopes, depth, name);
            if (outer) {
                outer->is_hidden = true;
            }
        }
        if (reg) {
            return reg;
        }
    }
    return NULL;
}

static int width_of(const char *declaration)
{
    const Format *type = ptx_result_type(declaration);
    const int bits = type ? 8 * (int)type->size * (strstr(declaration, "16x2") ? 2 : 1) : 0;
    return ptx_has(declaration, "pred")                          ? 1
           : bits < 16 || bits > 64 || strstr(declaration, ".v") ? 0
                                                                 : bits;
}

static void declare(Registers *registers, const GArray *scopes, const char *text)
{
    const Scope *scope = &g_array_index(scopes, Scope, scopes->len - 1);
    g_autoptr(GString) type = g_string_new(NULL);
    for (char *word; (word = ptx_next_word(&text)); g_free(word)) {
        if (*(text - strlen(word) - 1) == '.') {
            g_string_append_printf(type, ".%s", word);
        } else if (!g_ascii_isdigit(*word)) {
            const int width = width_of(type->str);
            const bool is_family = text[strspn(text, " \t")] == '<';
            g_hash_table_replace(scope->widths, g_strconcat(word, is_family ? "<" : "", NULL),
                                 g_memdup2(&width, sizeof width));
            resolve(registers, scopes, is_family ? 0 : scopes->len, word);
        }
    }
}

static void open_scope(GArray *scopes)
{
    const Scope scope = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_append_val(scopes, scope);
}

static void close_scope(GArray *scopes, guint index)
{
    const Scope *scope = &g_array_index(scopes, Scope, scopes->len - 1);
    GHashTableIter each;
    g_hash_table_iter_init(&each, scope->named);
    for (void *reg; g_hash_table_iter_next(&each, NULL, &reg);) {
        ((Register *)reg)->scope_end = index;
    }
    g_hash_table_unref(scope->widths);
    g_hash_table_unref(scope->named);
    g_array_set_size(scopes, scopes->len - 1);
}

static void note(Registers *registers, const GArray *scopes, Access *access, const char *text,
                 bool writes)
{
    for (char *word; text && (word = ptx_next_word(&text)); g_free(word)) {
        Register *reg =
            g_ascii_isdigit(*word) ? NULL : resolve(registers, scopes, scopes->len, word);
        access->names_others |= !reg && !g_ascii_isdigit(*word) && !g_str_equal(word, "_");
        if (reg) {
            g_ptr_array_add(writes ? access->writes : access->reads, reg);
            g_ptr_array_add(writes ? reg->writers : reg->readers, access);
        }
    }
}

static void visit(Registers *registers, GArray *scopes, Access *access)
{
    const Statement *statement = access->statement;
    if (statement->kind == STATEMENT_OPEN) {
        open_scope(scopes);
    } else if (statement->kind == STATEMENT_CLOSE && scopes->len > 0) {
        close_scope(scopes, access->index);
    } else if (g_str_has_prefix(statement->text, ".reg") && scopes->len > 0) {
        declare(registers, scopes, statement->text);
    }
    note(registers, scopes, access, statement->guard, false);
    for (char **operand = statement->operands; *operand; operand++) {
        note(registers, scopes, access, *operand,
             operand == statement->operands && **operand != '[');
    }
}

/* Without a rounding modifier, PTX lets ptxas fuse it. */
static bool may_fuse(const Access *access, const char *names, GHashTable *replaced)
{
    const char *opcode = access->statement->opcode;
    return ptx_is(opcode, names) && type_is_float(ptx_operand_type(opcode)) &&
           !strstr(opcode, ".r") && !ptx_has(opcode, "sat") && !access->statement->guard &&
           g_strv_length(access->statement->operands) == 3 && access->writes->len == 1 &&
           !access->names_others && !g_hash_table_contains(replaced, access->statement);
}

static bool factors_last_until(const Access *product, const Access *sum)
{
    FOR_EACH (const Register, factor, product->reads) {
        FOR_EACH (const Access, writer, factor->writers) {
            if (writer->index >= product->index && writer->index < sum->index) {
                return false;
            }
        }
        if (!factor->is_outer || factor->is_hidden || factor->bits == 0) {
            return false;
        }
    }
    return true;
}

static bool passes_on(const Access *access)
{
    return ptx_is(access->statement->opcode, "neg mov") && !access->statement->guard &&
           access->reads->len == 1 && access->writes->len == 1 &&
           !strchr(access->statement->text, '{');
}

/* ptxas fuses a product only if every use of it is a sum in the same basic block. */
static bool feeds_only_sums(const Access *product, const Access *maker, GHashTable *replaced,
                            int depth)
{
    const Register *reg = maker->writes->pdata[0];
    bool fuses = reg->writers->len == 1 && reg->readers->len > 0 && reg->is_outer &&
                 !reg->is_hidden && depth < LONGEST_CHAIN;
    FOR_EACH (const Access, reader, reg->readers) {
        fuses = fuses && reader->block == maker->block && reader->index > maker->index &&
                (reader->reads->len < 2 || reader->reads->pdata[0] != reader->reads->pdata[1]) &&
                (passes_on(reader) ? feeds_only_sums(product, reader, replaced, depth + 1)
                                   : may_fuse(reader, "add sub", replaced) &&
                                         factors_last_until(product, reader));
    }
    return fuses;
}

static void mark_product(const Access *product, const Access *maker, bool negated)
{
    Register *reg = maker->writes->pdata[0];
    reg->product = product;
    reg->negated = negated;
    FOR_EACH (const Access, reader, reg->readers) {
        if (passes_on(reader)) {
            mark_product(product, reader, negated != ptx_is(reader->statement->opcode, "neg"));
        }
    }
}

void registers_init(Registers *registers, const GArray *statements, GHashTable *replaced)
{
    *registers = (Registers){g_new(Access, statements->len), statements->len,
                             g_ptr_array_new_with_free_func(free_register)};
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    for (guint i = 0, block = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        block += registers_is_boundary(statement) || has_hidden_branch(statement->opcode);
        registers->accesses[i] =
            (Access){statement, i, block, .reads = g_ptr_array_new(), .writes = g_ptr_array_new()};
        visit(registers, scopes, &registers->accesses[i]);
    }
    while (scopes->len > 0) {
        close_scope(scopes, statements->len);
    }
    for (const Access *at = registers->accesses; at < registers->accesses + registers->count;
         at++) {
        if (may_fuse(at, "mul", replaced) && feeds_only_sums(at, at, replaced, 0)) {
            mark_product(at, at, false);
        }
    }
}

void registers_clear(Registers *registers)
{
    for (guint i = 0; i < registers->count; i++) {
        g_ptr_array_unref(registers->accesses[i].reads);
        g_ptr_array_unref(registers->accesses[i].writes);
    }
    g_free(registers->accesses);
    g_ptr_array_unref(registers->all);
}
