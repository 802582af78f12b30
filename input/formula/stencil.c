#include "input/formula/stencil.h"

#include <string.h>

#include "input/formula/infix.h"
#include "input/formula/terms.h"

typedef struct {
    Stencil *stencil;
    Span text;
    const GPtrArray *given;
    GArray **definitions; /* for each slot, until an array takes it */
} Assembly;

static void clear_array(void *array)
{
    g_clear_pointer(&((StencilArray *)array)->terms, g_array_unref);
}

void stencil_free(Stencil *stencil)
{
    g_clear_pointer(&stencil->terms, g_array_unref);
    g_clear_pointer(&stencil->formula, formula_free);
    g_array_unref(stencil->arrays);
    g_free(stencil);
}

static const char *name_of(const Stencil *stencil, guint slot)
{
    return formula_slot(stencil->formula, (int)slot)->name;
}

static bool is_given(const Assembly *assembly, guint slot)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)assembly->given,
                                            name_of(assembly->stencil, slot), g_str_equal, NULL);
}

static bool flatten_all(const Assembly *assembly, GError **error)
{
    Stencil *stencil = assembly->stencil;
    const Node *body = stencil->formula->body;
    if (node_last(body)->kind != NODE_STORE) {
        return FAIL(error, FAULT_INPUT,
                    "the last statement must be the update, such as v[i,j,k] = ...");
    }
    for (guint i = 0; i + 1 < body->children->len; i++) {
        const Node *store = node_child(body, i);
        if (store->kind != NODE_STORE) {
            continue;
        }
        const Node *target = node_child(store, 0);
        GArray **terms = &assembly->definitions[target->slot];
        if (*terms) {
            terms_refuse(assembly->text, target, error, "%.40s is defined twice",
                         name_of(stencil, (guint)target->slot));
            return false;
        }
        *terms = terms_of_store(stencil->formula, assembly->text, store, false, error);
        if (!*terms) {
            return false;
        }
    }
    stencil->terms = terms_of_store(stencil->formula, assembly->text, node_last(body), true, error);
    return stencil->terms != NULL;
}

/* What may single an array out as the field, the surest first. */
typedef enum {
    SIGN_ASSIGNED,
    SIGN_READ,
    SIGN_NAMED_U,
    SIGN_READ_ASIDE,
    SIGN_READ_ASIDE_WITH_NO_VALUES,
    SIGN_COUNT,
} Sign;

/* Its slot; or -1 if nothing is read, and -2 if no sign is shown by just one array. */
static int choose_field(const Assembly *assembly)
{
    const Stencil *stencil = assembly->stencil;
    const int assigned = node_child(node_last(stencil->formula->body), 0)->slot;
    int shown_by[SIGN_COUNT] = {-1, -1, -1, -1, -1};
    for (guint i = 0; i < stencil->terms->len; i++) {
        const Term *term = term_at(stencil->terms, i);
        const int slot = (int)term->array;
        const bool aside = term->offset[0] || term->offset[1] || term->offset[2];
        const bool shows[SIGN_COUNT] = {
            slot == assigned, true, strcmp(name_of(stencil, term->array), "u") == 0, aside,
            aside && !assembly->definitions[slot] && !is_given(assembly, term->array)};
        for (Sign sign = 0; term->kind == TERM_ELEMENT && sign < SIGN_COUNT; sign++) {
            shown_by[sign] = !shows[sign]                                     ? shown_by[sign]
                             : shown_by[sign] == -1 || shown_by[sign] == slot ? slot
                                                                              : -2;
        }
    }
    for (Sign sign = 0; sign < SIGN_COUNT; sign++) {
        if (shown_by[sign] >= 0) {
            return shown_by[sign];
        }
    }
    return shown_by[SIGN_READ];
}

static const Node *first_use(const Formula *formula, guint slot)
{
    for (guint i = 0;; i++) {
        const Node *node = formula->nodes->pdata[i];
        if (node->kind == NODE_ELEMENT && node->slot == (int)slot) {
            return node;
        }
    }
}

/* Returns its place among the arrays, or -1. */
static int add_array(const Assembly *assembly, guint slot, GError **error)
{
    Stencil *stencil = assembly->stencil;
    const char *name = name_of(stencil, slot);
    for (guint i = 0; i < stencil->arrays->len; i++) {
        if (stencil_array(stencil, i)->name == name) {
            return (int)i;
        }
    }
    if (stencil->arrays->len > 0 && !assembly->definitions[slot] && !is_given(assembly, slot)) {
        terms_refuse(assembly->text, first_use(stencil->formula, slot), error,
                     "unknown array '%.40s'. The field is %.40s; define any other above, as in "
                     "%.40s[i,j,k] = 1, or give --input %.40s=FILE.npy",
                     name, stencil_array(stencil, 0)->name, name, name);
        return -1;
    }
    const StencilArray array = {name, g_steal_pointer(&assembly->definitions[slot])};
    return (int)g_array_append_val(stencil->arrays, array)->len - 1;
}

static bool number_arrays(const Assembly *assembly, GError **error)
{
    Stencil *stencil = assembly->stencil;
    const int field = choose_field(assembly);
    if (field < 0) {
        return FAIL(error, FAULT_INPUT,
                    field == -1 ? "the update reads no array"
                                : "it is not clear which array is stepped; have the update assign "
                                  "to it, as in p[i,j,k] = p[i-1,j,k] + ...");
    }
    add_array(assembly, (guint)field, NULL);
    FOR_EACH (Term, term, stencil->terms) {
        const int array = term->kind == TERM_ELEMENT ? add_array(assembly, term->array, error) : 0;
        if (array < 0) {
            return false;
        }
        term->array = (guint)array;
        for (int axis = 0; axis < STENCIL_AXES; axis++) {
            stencil->before[axis] = MAX(stencil->before[axis], -term->offset[axis]);
            stencil->after[axis] = MAX(stencil->after[axis], term->offset[axis]);
        }
    }
    return true;
}

static bool check_definitions_are_used(const Assembly *assembly, GError **error)
{
    const Stencil *stencil = assembly->stencil;
    for (guint slot = 0; slot < stencil->formula->slots->len; slot++) {
        if (assembly->definitions[slot]) {
            return terms_refuse(assembly->text, first_use(stencil->formula, slot), error,
                                "the update does not read %.40s", name_of(stencil, slot));
        }
    }
    return true;
}

Stencil *stencil_parse(Span text, const GPtrArray *given, GError **error)
{
    g_autoptr(Stencil) stencil = g_new0(Stencil, 1);
    stencil->arrays = g_array_new(FALSE, FALSE, sizeof(StencilArray));
    g_array_set_clear_func(stencil->arrays, clear_array);
    stencil->formula = infix_parse_with_arrays(text, error);
    if (!stencil->formula) {
        return NULL;
    }
    g_autofree GArray **definitions = g_new0(GArray *, stencil->formula->slots->len);
    const Assembly assembly = {stencil, text, given, definitions};
    const bool assembled = flatten_all(&assembly, error) && number_arrays(&assembly, error) &&
                           check_definitions_are_used(&assembly, error);
    for (guint slot = 0; slot < stencil->formula->slots->len; slot++) {
        g_clear_pointer(&definitions[slot], g_array_unref);
    }
    return assembled ? g_steal_pointer(&stencil) : NULL;
}
