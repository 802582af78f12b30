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
    for (guint i = 0; i < body->children->len; i++) {
        const Node *store = node_child(body, i);
        if (store->kind != NODE_STORE) {
            continue;
        }
        const Node *target = node_child(store, 0);
        GArray **terms =
            store == node_last(body) ? &stencil->terms : &assembly->definitions[target->slot];
        if (*terms) {
            return terms_refuse(assembly->text, target, error, "%.40s is defined twice",
                                name_of(stencil, (guint)target->slot));
        }
        *terms = terms_of_store(stencil->formula, assembly->text, store, store == node_last(body),
                                error);
        if (!*terms) {
            return false;
        }
    }
    return true;
}

/*
 * The field is the array that is assigned, if that is read too. Else it is the one that is read
 * most often away from the cell; and among equals, one that has no other source of values.
 */
static int choose_field(const Assembly *assembly)
{
    const Stencil *stencil = assembly->stencil;
    const int assigned = node_child(node_last(stencil->formula->body), 0)->slot;
    g_autofree int *scores = g_new0(int, stencil->formula->slots->len);
    int field = -1;
    for (guint i = 0; i < stencil->terms->len; i++) {
        const Term *term = term_at(stencil->terms, i);
        const guint slot = term->array;
        if (term->kind == TERM_ELEMENT) {
            scores[slot] += scores[slot] > 0 ? 0
                            : (int)slot == assigned
                                ? G_MAXINT / 2
                                : 1 + !(assembly->definitions[slot] || is_given(assembly, slot));
            scores[slot] += term->offset[0] || term->offset[1] || term->offset[2] ? 2 : 0;
            field = field < 0 || scores[slot] > scores[field] ? (int)slot : field;
        }
    }
    return field;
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
        return FAIL(error, FAULT_INPUT, "the update reads no array");
    }
    add_array(assembly, (guint)field, NULL);
    for (guint i = 0; i < stencil->terms->len; i++) {
        Term *term = &g_array_index(stencil->terms, Term, i);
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
    const bool assembled = flatten_all(&assembly, error) && number_arrays(&assembly, error);
    for (guint slot = 0; slot < stencil->formula->slots->len; slot++) {
        g_clear_pointer(&definitions[slot], g_array_unref);
    }
    return assembled ? g_steal_pointer(&stencil) : NULL;
}
