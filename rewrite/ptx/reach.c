/* What a recorder asks of a module. */
#include <string.h>

#include "rewrite/ptx/module.h"
#include "rewrite/ptx/ptx.h"

bool ptx_has_kernel(GBytes *code, const char *kernel)
{
    g_autoptr(PtxModule) module = ptx_read_items(code, NULL);
    const Item *item = module ? g_hash_table_lookup(module->named, kernel) : NULL;
    return item && item->kind == ITEM_KERNEL && item->body;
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
