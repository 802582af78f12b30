/* The module written again, with steps in place of its sites. */
#include <string.h>

#include "rewrite/control.h"
#include "rewrite/ptx/idioms.h"
#include "rewrite/ptx/kernels.h"
#include "rewrite/ptx/outline.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/ptx/translate.h"
#include "rewrite/ptx/watch/watch.h"

enum {
    LEAST_COUNTERS = 1 << 20,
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

/* A product that names its rounding is not fused, as none was in the build for debugging. */
static void keep_unfused(Statement *statement)
{
    const char *opcode = statement->opcode;
    if (ptx_is(opcode, "mul") && type_is_float(ptx_operand_type(opcode)) &&
        !ptx_has(opcode, "rn") && !idioms_is_directed(opcode)) {
        char *rounded = g_strconcat("mul.rn", opcode + strlen("mul"), NULL);
        GString *text = g_string_new(statement->text);
        g_string_replace(text, opcode, rounded, 1);
        g_free(statement->text);
        g_free(statement->opcode);
        statement->text = g_string_free(text, FALSE);
        statement->opcode = rounded;
    }
}

static void keep_all_unfused(const PtxModule *module)
{
    FOR_EACH (const Item, item, module->items) {
        for (guint i = 0; module->unfused && item->statements && i < item->statements->len; i++) {
            keep_unfused(&g_array_index(item->statements, Statement, i));
        }
    }
}

/*
 * Debugging information is dropped, and so is its mention in the target. A cap on registers takes
 * the place of a least number of blocks, which would overrule it.
 */
static void put_head(GString *text, const Item *item, int register_cap)
{
    g_autoptr(GString) head = g_string_new(item->head);
    if (item->kind == ITEM_SETTING) {
        g_string_replace(head, ", debug", "", 0);
    }
    const char *least = register_cap > 0 ? strstr(head->str, ".minnctapersm") : NULL;
    if (least) {
        const size_t word = strlen(".minnctapersm");
        g_string_erase(head, least - head->str,
                       (gssize)(word + strspn(least + word, " \t0123456789")));
    }
    g_string_append_printf(text, "%s\n", head->str);
    if (register_cap > 0) {
        g_string_append_printf(text, ".maxnreg %d\n", register_cap);
    }
}

static void put_body(Translation *translation, const Item *function, Watch *watch)
{
    const GArray *statements = function->statements;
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
        if (watch_covers(watch, function)) {
            watch_put(watch, translation, function, i, site);
        } else if (site) {
            translate_site(translation, statement, site);
        } else {
            g_string_append_printf(translation->text, "%s\n", statement->text);
        }
        if (changes && i == 0) {
            translate_start(translation);
        }
    }
}

/* Returns the place in the text after the settings, where variables may be declared. */
static size_t put_items(Translation *translation, const PtxModule *module,
                        const RewriteOptions *options, Watch *watch)
{
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    FOR_EACH (Item, item, module->items) {
        if (watch_covers(watch, item) ||
            (item->statements && has_replacement(translation->sites, item->statements))) {
            g_hash_table_add(changed, item);
        }
    }
    size_t after_settings = 0;
    FOR_EACH (Item, item, module->items) {
        if (!item->reached) {
            continue;
        }
        if (after_settings == 0 && item->kind != ITEM_SETTING) {
            after_settings = translation->text->len;
        }
        put_head(translation->text, item, kernels_register_cap(module, item, options, changed));
        if (item->statements) {
            translation->in_call = item->kind != ITEM_KERNEL;
            translation->outlines = outline_is_due(translation, item->statements);
            put_body(translation, item, watch);
        }
    }
    return after_settings > 0 ? after_settings : translation->text->len;
}

/* With an initializer, the control block is among the cubin's bytes. The counters are not. */
static void declare_additions(Translation *translation, size_t place, size_t control_words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (control_words > 0) {
        g_string_printf(text, ".visible .global .align 4 .u32 " CONTROL_VARIABLE "[%zu] = {0};\n",
                        control_words);
    }
    if (translation->counted) {
        g_string_append_printf(text, ".visible .global .align 4 .u32 " CONTROL_COUNTERS "[%zu];\n",
                               translation->counters);
    }
    g_string_append(text, translation->functions->str);
    g_string_insert(translation->text, (gssize)place, text->str);
}

static void describe_callers(const PtxModule *module, const PtxSites *sites, json_t *described)
{
    size_t index = 0;
    FOR_EACH (const Item, item, module->items) {
        for (guint k = 0; item->statements && k < item->statements->len; k++) {
            const Statement *statement = &g_array_index(item->statements, Statement, k);
            const bool is_site = g_hash_table_contains(sites->site_of, statement);
            if (is_site && statement->source) {
                sources_describe_callers(statement->source, json_array_get(described, index));
            }
            index += is_site;
        }
    }
}

bool ptx_rewrite(GBytes *code, const char *kernel, const RewriteOptions *options,
                 Rewritten *rewritten, GError **error)
{
    *rewritten = (Rewritten){0};
    g_autoptr(PtxModule) module = ptx_read(code, kernel, error);
    if (!module || !kernels_choose(module, options, error)) {
        return false;
    }
    g_auto(PtxSites) sites;
    ptx_sites_init(&sites, module);
    sites.graph.is_whole = !kernel;
    rewrite_graph(&sites.graph, options, rewritten);
    describe_callers(module, &sites, rewritten->sites);
    keep_all_unfused(module);
    g_autoptr(Watch) watch = options->traced ? watch_new(module, &sites, rewritten) : NULL;
    kernels_summarize(module, rewritten);
    if (!kernel && !watch) {
        rewritten->control_words = control_size(sites.graph.sites->len);
    }

    g_auto(Translation) translation;
    translation_init(&translation, &sites);
    translation.counters = (size_t)1 << g_bit_storage(MAX(options->threads, LEAST_COUNTERS) - 1);
    translation.by_launch = !kernel;
    const size_t place = put_items(&translation, module, options, watch);
    declare_additions(&translation, place, rewritten->control_words);
    rewritten->code = g_bytes_new(translation.text->str, translation.text->len);
    return true;
}
