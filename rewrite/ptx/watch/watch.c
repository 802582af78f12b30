#include "rewrite/ptx/watch/watch.h"

#include "rewrite/ptx/idioms.h"
#include "rewrite/ptx/watch/recorder.h"
#include "rewrite/ptx/watch/stretch.h"

enum {
    MOST_CALLS = 8 /* that are listed for a site with no line of its own */
};

/* Instructions whose results depend on their operands alone. */
#define REPEATABLE                                                                                 \
    "mov selp slct set setp testp neg abs min max copysign cvt add sub mul fma mad div sqrt rcp "  \
    "rsqrt lg2 ex2 sin cos tanh and or xor not shl shr prmt lop3 bfe bfi"

typedef struct {
    Registers registers;
    GPtrArray *sites; /* a WatchSite or NULL for each statement */
} Function;

struct Watch {
    GHashTable *functions; /* by Item, of those that have sites */
    Stretch *stretch;
    bool is_defined; /* the recorder */
};

static void free_function(void *data)
{
    Function *function = data;
    registers_clear(&function->registers);
    g_ptr_array_unref(function->sites);
    g_free(function);
}

static void add_function(Watch *watch, SiteFinder finder)
{
    const GArray *statements = finder.function->statements;
    const size_t before = json_array_size(finder.described);
    g_autoptr(GHashTable) definitions = idioms_find_definitions(statements);
    finder.definitions = definitions;
    Function *function = g_new(Function, 1);
    registers_init(&function->registers, statements, finder.replaced);
    function->sites = g_ptr_array_new_full(statements->len, g_free);
    for (guint i = 0; i < statements->len; i++) {
        g_ptr_array_add(function->sites, watch_site_new(&finder, &function->registers.accesses[i]));
    }
    if (json_array_size(finder.described) > before) {
        g_hash_table_insert(watch->functions, (void *)finder.function, function);
    } else {
        free_function(function);
    }
}

static GHashTable *find_replaced(const PtxSites *sites)
{
    GHashTable *replaced = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, sites->site_of);
    for (void *statement, *value; g_hash_table_iter_next(&each, &statement, &value);) {
        const Site *site = value;
        if (site->steps.end > site->steps.first) {
            g_hash_table_add(replaced, statement);
        }
    }
    return replaced;
}

static void add_call(json_t *calls, const Statement *call)
{
    const char *callee = call->operands[*call->operands[0] == '(' && call->operands[1]];
    g_autoptr(json_t) line = json_object();
    record_set_text(line, "file", call->source->file);
    record_set_integer(line, "line", call->source->line);
    sources_describe_callers(call->source, line);
    if (!json_object_get(calls, callee)) {
        json_object_set_new_nocheck(calls, callee, json_array());
    }
    json_t *lines = json_object_get(calls, callee);
    bool is_known = json_array_size(lines) >= MOST_CALLS;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        is_known |= json_equal(json_array_get(lines, i), line);
    }
    if (!is_known) {
        json_array_append(lines, line);
    }
}

/* The library's own functions, such as the core of pow, have no lines. Those that call them do. */
static void locate_by_calls(const PtxModule *module, json_t *described)
{
    g_autoptr(json_t) calls = json_object();
    FOR_EACH (const Item, item, module->items) {
        for (guint i = 0; item->statements && !item->spared && i < item->statements->len; i++) {
            const Statement *statement = &g_array_index(item->statements, Statement, i);
            if (ptx_is(statement->opcode, "call") && statement->source && statement->operands[0]) {
                add_call(calls, statement);
            }
        }
    }
    for (size_t i = 0; i < json_array_size(described); i++) {
        json_t *site = json_array_get(described, i);
        json_t *lines = json_object_get(calls, record_text(site, "function"));
        if (lines && !json_object_get(site, "file")) {
            record_set_flag(site, "library", true);
            json_array_size(lines) == 1 ? json_object_update(site, json_array_get(lines, 0))
                                        : json_object_set(site, "called_at", lines);
        }
    }
}

Watch *watch_new(const PtxModule *module, const PtxSites *sites, Rewritten *rewritten)
{
    Watch *watch = g_new0(Watch, 1);
    watch->functions = g_hash_table_new_full(NULL, NULL, NULL, free_function);
    g_autoptr(GHashTable) replaced = find_replaced(sites);
    json_t *described = json_array();
    FOR_EACH (const Item, item, module->items) {
        if (item->statements && !item->spared) {
            add_function(watch, (SiteFinder){item, NULL, replaced, described, rewritten});
        }
    }
    locate_by_calls(module, described);
    watch_adopt_sites(rewritten, described);
    return watch;
}

void watch_free(Watch *watch)
{
    g_hash_table_unref(watch->functions);
    g_free(watch);
}

bool watch_covers(const Watch *watch, const Item *function)
{
    return watch && g_hash_table_contains(watch->functions, function);
}

static bool has_plain_registers(const GPtrArray *some)
{
    FOR_EACH (const Register, reg, some) {
        if (reg->bits == 0) {
            return false;
        }
    }
    return true;
}

static bool is_repeatable(const Access *access)
{
    const char *opcode = access->statement->opcode;
    return ptx_is(opcode, REPEATABLE) && !ptx_has(opcode, "cc") && access->writes->len > 0 &&
           !access->names_others && has_plain_registers(access->reads) &&
           has_plain_registers(access->writes);
}

/* No branch may come between a call and the declaration of its parameters. */
static bool ends_stretch(const Stretch *stretch, const Access *access)
{
    const Statement *statement = access->statement;
    return registers_is_boundary(statement) || g_str_has_prefix(statement->text, ".param") ||
           (g_str_has_prefix(statement->text, ".reg") && stretch_may_be_hidden(stretch)) ||
           stretch_touches(stretch, access);
}

static void put_replaced(Stretch *stretch, Translation *translation, const Access *access,
                         const WatchSite *site, const Site *replacement)
{
    if (site) {
        stretch_begin_replaced(stretch, access, site);
        translate_site(translation, access->statement, replacement);
        stretch_end_replaced(stretch, access, site);
    } else {
        stretch_end(stretch, access->index);
        translate_site(translation, access->statement, replacement);
    }
}

static void put_own(Stretch *stretch, GString *text, const Access *access, const WatchSite *site)
{
    if (site && site->is_atomic) {
        stretch_put_atomic(stretch, access, site);
    } else if (registers_is_product(access)) {
        stretch_put_fused(stretch, access);
    } else if (site || (is_repeatable(access) && stretch_touches(stretch, access))) {
        stretch_add(stretch, access, site);
        if (stretch_is_full(stretch, access->index + 1)) {
            stretch_end(stretch, access->index + 1);
        }
    } else {
        if (ends_stretch(stretch, access)) {
            stretch_end(stretch, access->index);
        }
        g_string_append_printf(text, "%s\n", access->statement->text);
    }
}

void watch_put(Watch *watch, Translation *translation, const Item *function, guint index,
               const Site *replacement)
{
    const Function *watched = g_hash_table_lookup(watch->functions, function);
    const Access *access = &watched->registers.accesses[index];
    if (!watch->is_defined) {
        recorder_define(translation->functions);
        watch->is_defined = true;
    }
    if (index == 0) {
        g_string_append(translation->text, "{\n");
        watch->stretch = stretch_new(translation->text, translation->functions);
    } else if (index == watched->registers.count - 1) {
        stretch_end(watch->stretch, index);
        stretch_finish(g_steal_pointer(&watch->stretch));
        g_string_append(translation->text, "}\n");
    } else if (replacement) {
        put_replaced(watch->stretch, translation, access, watched->sites->pdata[index],
                     replacement);
    } else {
        put_own(watch->stretch, translation->text, access, watched->sites->pdata[index]);
    }
}
