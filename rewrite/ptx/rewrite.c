/* The module written again: only what the kernel reaches, which is all that need be compiled. */
#include "rewrite/control.h"
#include "rewrite/functions.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/ptx/translate.h"

static const Site *replacement_of(const PtxSites *sites, const Statement *statement)
{
    const Site *site = g_hash_table_lookup(sites->site_of, statement);
    return site && site->steps.end > site->steps.first ? site : NULL;
}

static void put_body(Translation *translation, const GArray *statements)
{
    bool changes = false;
    for (guint i = 0; i < statements->len; i++) {
        changes =
            changes || replacement_of(translation->sites, &g_array_index(statements, Statement, i));
    }
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        const Site *site = replacement_of(translation->sites, statement);
        if (changes && (ptx_is(statement->opcode, "ret exit") || i == statements->len - 1)) {
            translate_end(translation);
        }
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

/* The library's sine and cosine take their polynomials from tables, where others have literals. */
static bool has_library_table(const PtxModule *module)
{
    for (guint i = 0; i < module->items->len; i++) {
        const Item *item = module->items->pdata[i];
        if (item->reached && item->name && g_str_has_prefix(item->name, "__cudart_") &&
            !g_str_has_suffix(item->name, "_f")) {
            return true;
        }
    }
    return false;
}

bool ptx_rewrite(GBytes *code, const char *kernel, const Treatment *treatment, Rewritten *rewritten,
                 GError **error)
{
    *rewritten = (Rewritten){0};
    g_autoptr(PtxModule) module = ptx_read(code, kernel, error);
    if (!module) {
        return false;
    }
    g_auto(PtxSites) sites;
    ptx_sites_init(&sites, module);
    rewritten->uses_library = functions_seem_inlined(&sites.graph) || has_library_table(module);
    rewrite_graph(&sites.graph, treatment, rewritten);

    g_auto(Translation) translation;
    translation_init(&translation, &sites);
    bool declared = !rewritten->has_control;
    for (guint i = 0; i < module->items->len; i++) {
        const Item *item = module->items->pdata[i];
        if (!item->reached) {
            continue;
        }
        if (!declared && item->kind != ITEM_SETTING) {
            g_string_append(translation.text,
                            ".visible .const .align 8 .u64 " CONTROL_VARIABLE ";\n");
            declared = true;
        }
        g_string_append_printf(translation.text, "%s\n", item->head);
        if (item->statements) {
            translation.in_call = item != module->kernel;
            put_body(&translation, item->statements);
        }
    }
    rewritten->counts_calls = translation.counted;
    rewritten->code = g_bytes_new(translation.text->str, translation.text->len);
    return true;
}
