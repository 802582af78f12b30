/* Which parts of a module a kernel uses. */
#include <string.h>

#include "rewrite/ptx/module.h"
#include "rewrite/ptx/ptx.h"

/* A function that is named anywhere but in a call may be called through a pointer. */
static void note_mentions(PtxModule *module, Item *item, const char *text, bool is_call)
{
    for (char *word; (word = ptx_next_word(&text)); g_free(word)) {
        Item *other = g_hash_table_lookup(module->named, word);
        if (other && other != item && !g_ptr_array_find(item->mentions, other, NULL)) {
            g_ptr_array_add(item->mentions, other);
        }
        if (other && other->kind == ITEM_FUNCTION && !is_call) {
            g_ptr_array_add(module->pointed_at, other);
        }
    }
}

static bool read_contents(PtxModule *module, Item *item, GError **error)
{
    item->reached = true;
    item->mentions = g_ptr_array_new();
    if (!item->body) {
        note_mentions(module, item, item->name ? item->head : "", item->kind != ITEM_VARIABLE);
        return true;
    }
    if (!ptx_read_body(module, item, error)) {
        return false;
    }
    FOR_EACH (const Statement, statement, item->statements) {
        note_mentions(module, item, statement->text, ptx_is(statement->opcode, "call"));
        item->calls_pointer |=
            ptx_has(statement->text, "callprototype") || ptx_has(statement->text, "calltargets");
    }
    return true;
}

static void add_new(GPtrArray *found, GHashTable *seen, const GPtrArray *items)
{
    FOR_EACH (Item, item, items) {
        if (g_hash_table_add(seen, item)) {
            g_ptr_array_add(found, item);
        }
    }
}

GPtrArray *ptx_reach(const PtxModule *module, Item *start)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(found, start);
    g_hash_table_add(seen, start);
    FOR_EACH (const Item, item, found) {
        add_new(found, seen, item->mentions);
        if (item->calls_pointer) {
            add_new(found, seen, module->pointed_at);
        }
    }
    return found;
}

static bool read_kernel(PtxModule *module, const char *kernel, GError **error)
{
    Item *start = g_hash_table_lookup(module->named, kernel);
    if (!start || start->kind != ITEM_KERNEL || !start->body) {
        return FAIL(error, FAULT_INPUT, "the PTX has no kernel %.200s", kernel);
    }
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    module->kernel = start;
    g_ptr_array_add(found, start);
    g_hash_table_add(seen, start);
    FOR_EACH (Item, item, found) {
        if (!read_contents(module, item, error)) {
            return false;
        }
        add_new(found, seen, item->mentions);
    }
    FOR_EACH (Item, item, module->items) {
        const Item *defined = item->name ? g_hash_table_lookup(module->named, item->name) : item;
        item->reached = defined->reached && (item == defined || !item->body);
    }
    return true;
}

static bool read_all(PtxModule *module, GError **error)
{
    bool read = true;
    for (guint i = 0; read && i < module->items->len; i++) {
        read = read_contents(module, module->items->pdata[i], error);
    }
    return read;
}

PtxModule *ptx_read(GBytes *code, const char *kernel, GError **error)
{
    g_autoptr(PtxModule) module = ptx_read_items(code, error);
    const bool read =
        module && (kernel ? read_kernel(module, kernel, error) : read_all(module, error));
    return read ? g_steal_pointer(&module) : NULL;
}

bool ptx_has_kernel(GBytes *code, const char *kernel)
{
    g_autoptr(PtxModule) module = ptx_read_items(code, NULL);
    const Item *item = module ? g_hash_table_lookup(module->named, kernel) : NULL;
    return item && item->kind == ITEM_KERNEL && item->body;
}

int ptx_architecture(GBytes *code)
{
    g_autoptr(PtxModule) module = ptx_read_items(code, NULL);
    return module ? (int)ptx_target(module) : 0;
}

/* The compiler's own strings and tables never change, and the driver need not know their names. */
static bool is_compilers(const char *name)
{
    return *name == '$' || g_str_has_prefix(name, "__cudart_") ||
           g_str_has_prefix(name, "__const_") || g_str_has_prefix(name, "__unnamed_");
}

GPtrArray *ptx_variables(GBytes *code, const char *kernel, GError **error)
{
    g_autoptr(PtxModule) module = ptx_read(code, kernel, error);
    GPtrArray *names = module ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; module && i < module->items->len; i++) {
        const Item *item = module->items->pdata[i];
        if (item->reached && item->kind == ITEM_VARIABLE &&
            g_hash_table_lookup(module->named, item->name) == item &&
            (strstr(item->head, ".global") || strstr(item->head, ".const")) &&
            !is_compilers(item->name) && !ptx_names_function(module, strchrnul(item->head, '='))) {
            g_ptr_array_add(names, g_strdup(item->name));
        }
    }
    return names;
}
