/*
 * The objects of a program that was compiled with -rdc, as one module.
 *
 * Each name that is shared gets one definition, and a private one that clashes gets a suffix. PTX
 * wants a name declared before it is used, so the module has first a prototype of every function,
 * then the variables, each after those that its initializer names, and last the bodies.
 */
#include <string.h>

#include "rewrite/ptx/module.h"
#include "rewrite/ptx/ptx.h"

/* The driver supplies these functions. */
#define SYSTEM_CALLS "vprintf malloc free __assertfail"

typedef struct {
    PtxModule *module;
    GHashTable *renamed; /* new names by old */
    guint first_file;    /* added to its files' numbers */
} Object;

/* The Item that stands for a name in the linked module. */
typedef struct {
    const Object *object;
    const Item *item;
    bool written;
} Symbol;

typedef struct {
    GPtrArray *objects;
    GHashTable *symbols; /* by name */
    GString *text;
    guint last_file;
    const char *unresolved; /* the first name that is used and not defined */
} Linker;

typedef enum {
    LINKAGE_EXTERN,
    LINKAGE_WEAK,
    LINKAGE_VISIBLE,
    LINKAGE_PRIVATE,
} Linkage;

static Linkage linkage_of(const Item *item)
{
    return g_str_has_prefix(item->head, ".extern")    ? LINKAGE_EXTERN
           : g_str_has_prefix(item->head, ".weak")    ? LINKAGE_WEAK
           : g_str_has_prefix(item->head, ".common")  ? LINKAGE_WEAK
           : g_str_has_prefix(item->head, ".visible") ? LINKAGE_VISIBLE
                                                      : LINKAGE_PRIVATE;
}

static void free_object(void *data)
{
    Object *object = data;
    ptx_free(object->module);
    g_hash_table_unref(object->renamed);
    g_free(object);
}

static void clear_linker(Linker *linker)
{
    g_hash_table_unref(linker->symbols);
    g_ptr_array_unref(linker->objects);
    g_string_free(linker->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Linker, clear_linker)

static const char *name_in(const Object *object, const char *name)
{
    const char *renamed = g_hash_table_lookup(object->renamed, name);
    return renamed ? renamed : name;
}

static void rename_in(Object *object, guint index, const char *name)
{
    g_hash_table_replace(object->renamed, g_strdup(name), g_strdup_printf("%s$%u", name, index));
}

static bool add_symbol(Linker *linker, Object *object, guint index, const Item *item,
                       GError **error)
{
    const Symbol *known = g_hash_table_lookup(linker->symbols, item->name);
    const Linkage linkage = linkage_of(item);
    if (known && linkage == LINKAGE_PRIVATE) {
        rename_in(object, index, item->name);
    } else if (known && linkage == LINKAGE_VISIBLE && linkage_of(known->item) == linkage) {
        return FAIL(error, FAULT_INPUT, "two objects of the PTX define %.200s", item->name);
    } else if (known && linkage <= linkage_of(known->item)) {
        return true;
    }
    const Symbol symbol = {object, .item = item};
    g_hash_table_replace(linker->symbols, (char *)name_in(object, item->name),
                         g_memdup2(&symbol, sizeof symbol));
    return true;
}

/* The shared names go first, so that none of them is renamed. */
static bool add_symbols(Linker *linker, bool private_ones, GError **error)
{
    FOR_EACH (Object, object, linker->objects) {
        FOR_EACH (const Item, item, object->module->items) {
            if (item->name && g_hash_table_lookup(object->module->named, item->name) == item &&
                (linkage_of(item) == LINKAGE_PRIVATE) == private_ones &&
                !add_symbol(linker, object, object_index, item, error)) {
                return false;
            }
        }
    }
    return true;
}

/* The labels of the names of inlined functions are the same in every object. */
static void rename_labels(Object *object, guint index)
{
    const char *text = object->module->debugging->str;
    for (char *word; (word = ptx_next_word(&text)); g_free(word)) {
        if (*text == ':' && *word == '$') {
            rename_in(object, index, word);
        }
    }
}

/* An item's Symbol, if it is the one that stands for its name. */
static Symbol *symbol_of(const Linker *linker, const Object *object, const Item *item)
{
    Symbol *symbol =
        item->name ? g_hash_table_lookup(linker->symbols, name_in(object, item->name)) : NULL;
    return symbol && symbol->item == item ? symbol : NULL;
}

/* Shared memory that is declared extern is sized by the launch. */
static bool is_unresolved(const Item *item)
{
    return linkage_of(item) == LINKAGE_EXTERN && !ptx_has(item->head, "shared") &&
           !ptx_is(item->name, SYSTEM_CALLS) && !g_str_has_prefix(item->name, "__cuda_syscall");
}

static void put_name(Linker *linker, const Object *object, const char *word)
{
    const Item *item = g_hash_table_lookup(object->module->named, word);
    const Symbol *symbol =
        item ? g_hash_table_lookup(linker->symbols, name_in(object, word)) : NULL;
    if (symbol && !linker->unresolved && is_unresolved(symbol->item)) {
        linker->unresolved = symbol->item->name;
    }
    g_string_append(linker->text, name_in(object, word));
}

/* Copies text with the object's new names and numbers of files. */
static void put_text(Linker *linker, const Object *object, const char *start, size_t length)
{
    g_autofree char *copy = g_strndup(start, length);
    const char *done = copy;
    bool is_file = false;
    const char *text = copy;
    for (char *word; (word = ptx_next_word(&text)); g_free(word), done = text) {
        const char *first = text - strlen(word);
        const char *quote = memchr(done, '"', (size_t)(first - done));
        const bool is_modifier = first > copy && first[-1] == '.';
        if (quote) {
            text = strchrnul(quote + 1, '"');
            text += *text != '\0';
        }
        g_string_append_len(linker->text, done, (quote || is_modifier ? text : first) - done);
        if (is_file) {
            const guint number = object->first_file + (guint)g_ascii_strtoull(word, NULL, 10);
            linker->last_file = MAX(linker->last_file, number);
            g_string_append_printf(linker->text, "%u", number);
        } else if (!quote && !is_modifier) {
            put_name(linker, object, word);
        }
        is_file = !quote && ptx_is(word, is_modifier ? "loc file" : "inlined_at");
    }
    g_string_append_printf(linker->text, "%s\n", done);
}

/* A declaration is no use of its own name. */
static void put_head(Linker *linker, const Symbol *symbol, size_t length)
{
    const char *unresolved = linker->unresolved;
    put_text(linker, symbol->object, symbol->item->head, length);
    linker->unresolved = is_unresolved(symbol->item) ? unresolved : linker->unresolved;
}

static void put_prototype(Linker *linker, Symbol *symbol)
{
    const Item *item = symbol->item;
    const char *closing = strrchr(item->head, ')');
    if (item->kind != ITEM_VARIABLE) {
        const bool has_bounds = item->kind == ITEM_KERNEL && item->body && closing;
        put_head(linker, symbol,
                 has_bounds ? (size_t)(closing + 1 - item->head) : strlen(item->head));
        g_string_append(linker->text, item->body ? ";\n" : "");
    }
}

static void put_variable(Linker *linker, Symbol *symbol)
{
    if (symbol->item->kind != ITEM_VARIABLE || symbol->written) {
        return;
    }
    symbol->written = true;
    const char *initializer = strchrnul(symbol->item->head, '=');
    for (char *word; (word = ptx_next_word(&initializer)); g_free(word)) {
        Symbol *named = g_hash_table_lookup(linker->symbols, name_in(symbol->object, word));
        if (named) {
            put_variable(linker, named);
        }
    }
    put_head(linker, symbol, strlen(symbol->item->head));
}

static void put_body(Linker *linker, Symbol *symbol)
{
    const Item *item = symbol->item;
    if (item->body) {
        put_head(linker, symbol, strlen(item->head));
        put_text(linker, symbol->object, item->body, (size_t)(item->end - item->body));
    }
}

static void put_each(Linker *linker, const Object *object, void (*put)(Linker *, Symbol *))
{
    FOR_EACH (const Item, item, object->module->items) {
        Symbol *symbol = symbol_of(linker, object, item);
        if (symbol) {
            put(linker, symbol);
        }
    }
}

/* The latest version and target of any object. */
static void put_setting(Linker *linker, const char *directive)
{
    const char *latest = "";
    FOR_EACH (const Object, object, linker->objects) {
        FOR_EACH (const Item, item, object->module->items) {
            if (g_str_has_prefix(item->head, directive) && strverscmp(item->head, latest) > 0) {
                latest = item->head;
            }
        }
    }
    g_string_append_printf(linker->text, "%s\n", latest);
}

static void put_module(Linker *linker)
{
    put_setting(linker, ".version");
    put_setting(linker, ".target");
    put_setting(linker, ".address_size");
    FOR_EACH (const Object, object, linker->objects) {
        put_each(linker, object, put_prototype);
    }
    FOR_EACH (const Object, object, linker->objects) {
        put_each(linker, object, put_variable);
    }
    FOR_EACH (Object, object, linker->objects) {
        const GString *debugging = object->module->debugging;
        object->first_file = linker->last_file;
        rename_labels(object, object_index);
        put_each(linker, object, put_body);
        put_text(linker, object, debugging->str, debugging->len);
    }
}

static bool check_resolved(const char *name, GError **error)
{
    if (name && (g_str_has_prefix(name, "cuda") || g_str_has_prefix(name, "__cudaCDP"))) {
        return FAIL(
            error, FAULT_INPUT,
            "a kernel calls the CUDA runtime (%.200s), as to launch others, and that has no "
            "PTX to link; launch them from the host",
            name);
    }
    return !name || FAIL(error, FAULT_INPUT,
                         "the device code uses %.200s, which no object's PTX defines; build the "
                         "object or library that has it with PTX too, as -arch=sm_XX does",
                         name);
}

GBytes *ptx_link(GBytes *const *objects, size_t count, GError **error)
{
    g_auto(Linker) linker = {g_ptr_array_new_with_free_func(free_object),
                             g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                             .text = g_string_new(NULL)};
    for (size_t i = 0; i < count; i++) {
        PtxModule *module = ptx_read_items(objects[i], error);
        if (!module) {
            return NULL;
        }
        const Object object = {
            module, .renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
        g_ptr_array_add(linker.objects, g_memdup2(&object, sizeof object));
    }
    if (!add_symbols(&linker, false, error) || !add_symbols(&linker, true, error)) {
        return NULL;
    }
    put_module(&linker);
    return check_resolved(linker.unresolved, error)
               ? g_bytes_new(linker.text->str, linker.text->len)
               : NULL;
}
