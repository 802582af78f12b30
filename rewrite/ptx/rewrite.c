/* The module written again, with steps in place of its sites. */
#include "rewrite/control.h"
#include "rewrite/functions.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/ptx/translate.h"

enum {
    LEAST_COUNTERS = 1 << 20,
    LARGEST_BLOCK = 1024,
    BLOCK_REGISTERS = 65536,
};

static const Site *replacement_of(const PtxSites *sites, const Statement *statement)
{
    const Site *site = g_hash_table_lookup(sites->site_of, statement);
    return site && site->steps.end > site->steps.first ? site : NULL;
}

static bool has_replacement(const PtxSites *sites, const GArray *statements)
{
    bool found = false;
    for (guint i = 0; !found && i < statements->len; i++) {
        found = replacement_of(sites, &g_array_index(statements, Statement, i));
    }
    return found;
}

static void put_body(Translation *translation, const GArray *statements)
{
    const bool changes = has_replacement(translation->sites, statements);
    bool has_left = false;
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        const Site *site = replacement_of(translation->sites, statement);
        const bool leaves = ptx_is(statement->opcode, "ret exit");
        if (changes && (leaves || (i == statements->len - 1 && !has_left))) {
            translate_end(translation);
        }
        has_left = leaves && !statement->guard;
        if (site) {
            translate_site(translation, statement, site);
        } else {
            g_string_append_printf(translation->text, "%s\n", statement->text);
        }
        if (changes && i == 0) {
            translate_start(translation);
        }
    }
}

/*
 * Steps take registers, and a launch fails if its block then needs more than there are. A kernel
 * that states its own bounds is safe. Whoever runs a lone kernel knows its block, and sets the cap.
 */
static bool needs_register_cap(const PtxSites *sites, const Item *item)
{
    return item->kind == ITEM_KERNEL && item->statements && !ptx_has(item->head, "maxntid") &&
           !ptx_has(item->head, "reqntid") && !ptx_has(item->head, "maxnreg") &&
           (item->calls || has_replacement(sites, item->statements));
}

/* Returns the place in the text after the settings, where variables may be declared. */
static size_t put_items(Translation *translation, const PtxModule *module, int register_cap)
{
    size_t after_settings = 0;
    FOR_EACH (const Item, item, module->items) {
        if (!item->reached) {
            continue;
        }
        if (after_settings == 0 && item->kind != ITEM_SETTING) {
            after_settings = translation->text->len;
        }
        g_string_append_printf(translation->text, "%s\n", item->head);
        if (register_cap > 0 && needs_register_cap(translation->sites, item)) {
            g_string_append_printf(translation->text, ".maxnreg %d\n", register_cap);
        }
        if (item->statements) {
            translation->in_call = item->kind != ITEM_KERNEL;
            put_body(translation, item->statements);
        }
    }
    return after_settings;
}

/* The library's sine and cosine take their polynomials from tables, where others have literals. */
static bool has_library_table(const PtxModule *module)
{
    FOR_EACH (const Item, item, module->items) {
        if (item->reached && item->name && g_str_has_prefix(item->name, "__cudart_") &&
            !g_str_has_suffix(item->name, "_f")) {
            return true;
        }
    }
    return false;
}

bool ptx_rewrite(GBytes *code, const char *kernel, const RewriteOptions *options,
                 Rewritten *rewritten, GError **error)
{
    *rewritten = (Rewritten){0};
    g_autoptr(PtxModule) module = ptx_read(code, kernel, error);
    if (!module) {
        return false;
    }
    g_auto(PtxSites) sites;
    ptx_sites_init(&sites, module);
    rewrite_graph(&sites.graph, options, rewritten);
    rewritten->uses_library = functions_seem_inlined(&sites.graph) || has_library_table(module);

    g_auto(Translation) translation;
    translation_init(&translation, &sites);
    translation.counters = (size_t)1 << g_bit_storage(MAX(options->threads, LEAST_COUNTERS) - 1);
    const size_t block = options->largest_block > 0 ? options->largest_block : LARGEST_BLOCK;
    const bool caps = !kernel && rewritten->control_words > 0;
    const size_t place =
        put_items(&translation, module, caps ? ptx_register_cap(BLOCK_REGISTERS, block) : 0);
    if (rewritten->control_words > 0) {
        rewritten->control_words += translation.counted ? translation.counters : 0;
        g_autofree char *variable =
            g_strdup_printf(".visible .global .align 4 .u32 " CONTROL_VARIABLE "[%zu];\n",
                            rewritten->control_words);
        g_string_insert(translation.text, (gssize)place, variable);
    }
    rewritten->code = g_bytes_new(translation.text->str, translation.text->len);
    return true;
}
