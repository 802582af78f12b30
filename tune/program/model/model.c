#include "tune/program/model/model.h"

typedef enum {
    OWNED_BLOCK = 1,
    OWNED_LIST,
    OWNED_TABLE,
} Owned;

static void *own(Model *model, void *thing, Owned kind)
{
    g_hash_table_insert(model->memory, thing, GINT_TO_POINTER(kind)); /* NOLINT(*-int-to-ptr) */
    return thing;
}

static void release(void *thing, void *kind, void *data G_GNUC_UNUSED)
{
    if (GPOINTER_TO_INT(kind) == OWNED_LIST) {
        g_ptr_array_unref(thing);
    } else if (GPOINTER_TO_INT(kind) == OWNED_TABLE) {
        g_hash_table_unref(thing);
    } else {
        g_free(thing);
    }
}

void *model_allocate(Model *model, size_t size)
{
    return own(model, g_malloc0(size), OWNED_BLOCK);
}

GPtrArray *model_list(Model *model)
{
    return own(model, g_ptr_array_new(), OWNED_LIST);
}

GHashTable *model_table(Model *model, bool by_text)
{
    return own(model, g_hash_table_new(by_text ? g_str_hash : NULL, by_text ? g_str_equal : NULL),
               OWNED_TABLE);
}

GPtrArray *model_list_in(Model *model, GHashTable *table, const void *key)
{
    if (!g_hash_table_contains(table, key)) {
        g_hash_table_insert(table, (void *)key, model_list(model));
    }
    return g_hash_table_lookup(table, key);
}

const char *model_text(Model *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(model->strings, text);
}

Model *model_new(Sources *sources)
{
    Model *model = g_new(Model, 1);
    *model = (Model){sources, .memory = g_hash_table_new(NULL, NULL),
                     .strings = g_string_chunk_new(1 << 12)};
    model->sites = model_list(model);
    model->aliases = model_list(model);
    model->functions = model_list(model);
    model->declarations = model_list(model);
    model->formulas = model_list(model);
    model->unchecked = model_list(model);
    model->sites_by_text = model_table(model, true);
    return model;
}

void model_free(Model *model)
{
    g_hash_table_foreach(model->memory, release, NULL);
    g_hash_table_unref(model->memory);
    g_string_chunk_free(model->strings);
    sources_release(model->sources);
    g_free(model);
}

Slot *slot_new(Model *model)
{
    return MODEL_NEW(model, Slot, .change = NO_CHANGE);
}

Slot *slot_root(const Slot *slot)
{
    while (slot->parent) {
        slot = slot->parent;
    }
    return (Slot *)slot;
}

/* Only joining shortens paths, so that threads can share a finished model. */
static void point_at(Slot *slot, Slot *root)
{
    while (slot != root) {
        Slot *next = slot->parent ? slot->parent : root;
        slot->parent = root;
        slot = next;
    }
}

Slot *slot_join(Slot *a, Slot *b)
{
    if (!a || !b) {
        return a ? a : b;
    }
    Slot *root = slot_root(a);
    const Slot *other = slot_root(b);
    slot_keep(root, other->reason_at, other->reason);
    root->has_text |= other->has_text;
    root->computes |= other->computes;
    root->is_device |= other->is_device;
    root->has_twin |= other->has_twin;
    root->is_clock |= other->is_clock;
    point_at(a, root);
    point_at(b, root);
    return a;
}

Slot *slot_keep(Slot *slot, Spot at, const char *reason)
{
    Slot *root = slot ? slot_root(slot) : NULL;
    if (root && !root->reason) {
        root->reason = reason;
        root->reason_at = at;
    }
    return slot;
}

Site *site_at(Model *model, Spot at, guint begin, guint end, const char *as_float)
{
    if (!at.file) {
        return NULL;
    }
    const char *key = model_text(model, "%s:%u:%u", at.file->name, begin, end);
    Site *site = g_hash_table_lookup(model->sites_by_text, key);
    if (!site) {
        site = MODEL_NEW(model, Site, model->sites->len, at, begin, end, as_float,
                         .declarators = model_list(model), .is_fixed = !at.file->original);
        g_hash_table_insert(model->sites_by_text, (char *)key, site);
        g_ptr_array_add(model->sites, site);
    }
    return site;
}

Slot *site_slot(Model *model, Site *site, const Token *comma)
{
    int place = 0;
    FOR_EACH (const Declarator, declarator, site->declarators) {
        if (declarator->comma == comma) {
            return declarator->slot;
        }
        place += comma && (!declarator->comma || declarator->comma < comma);
    }
    Slot *slot = slot_new(model);
    slot->has_text = true;
    g_ptr_array_insert(site->declarators, place, MODEL_NEW(model, Declarator, comma, slot));
    return site->at.file->original
               ? slot
               : slot_keep(slot, site->at, "its file is generated, or lies outside this folder");
}

GPtrArray *term_flatten(const Term *root)
{
    GPtrArray *terms = g_ptr_array_new();
    g_ptr_array_add(terms, (Term *)root);
    FOR_EACH (const Term, term, terms) {
        if (term->operands) {
            g_ptr_array_extend(terms, term->operands, NULL, NULL);
        }
    }
    return terms;
}
