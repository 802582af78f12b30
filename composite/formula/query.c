#include "composite/formula/query.h"

#include <math.h>
#include <string.h>

#include "composite/formula/region.h"
#include "core/text.h"
#include "input/formula/infix.h"
#include "input/formula/print.h"

enum {
    NAME_WIDTH = 70,
    VALUE_WIDTH = 48,
    VALUE_BITS = 64,
};

static void clear_truth(void *truth)
{
    mpfi_clear(truth);
}

void query_free(Query *query)
{
    g_free(query->name);
    g_free(query->refusal);
    g_free(query->doubt);
    g_array_unref(query->points);
    g_array_unref(query->truths);
    g_free(query);
}

static gboolean has_name(const void *query, const void *name)
{
    return strcmp(((const Query *)query)->name, name) == 0;
}

/* Records are told apart by name. */
static Query *append_query(GPtrArray *queries, const Formula *formula, const char *suffix)
{
    g_autofree char *name =
        formula->name && *formula->name
            ? g_utf8_substring(formula->name, 0, MIN(g_utf8_strlen(formula->name, -1), NAME_WIDTH))
        : formula->body ? formula_print_briefly(formula, formula->body, NAME_WIDTH)
                        : g_strdup("a core with no name");
    Query *query = g_new0(Query, 1);
    query->formula = formula;
    query->name = g_strconcat(name, suffix, NULL);
    for (int copy = 2; g_ptr_array_find_with_equal_func(queries, query->name, has_name, NULL);
         copy++) {
        g_free(query->name);
        query->name = g_strdup_printf("%s%s (%d)", name, suffix, copy);
    }
    query->refusal = g_strdup(formula->refusal);
    query->points = g_array_new(FALSE, FALSE, sizeof(double));
    query->truths = g_array_new(FALSE, FALSE, sizeof(mpfi_t));
    g_array_set_clear_func(query->truths, clear_truth);
    g_ptr_array_add(queries, query);
    return query;
}

static const Node *parse_value(Formula *formula, Span text, GError **error)
{
    const Node *value = infix_parse_constant(formula, text, error);
    if (!value) {
        return NULL;
    }
    g_auto(Prover) prover;
    prover_init(&prover, formula);
    if (!prover_ask(&prover, value, NULL, VALUE_BITS)) {
        g_autofree char *reason = prover_explain(&prover);
        FAULT_SET(error, FAULT_INPUT, "%s", reason);
        return NULL;
    }
    return value;
}

static bool parse_binding(Formula *formula, const char *text, Variable *variable, GError **error)
{
    const char *end = strchr(text, '\0');
    const char *colon = strchr(text, ':');
    const Node *low = parse_value(formula, (Span){text, colon ? colon : end}, error);
    const Node *high = low && colon ? parse_value(formula, (Span){colon + 1, end}, error) : low;
    if (!high) {
        g_prefix_error(error, "%s",
                       low                                       ? "after the colon, "
                       : strstr(text, "..") || strchr(text, '[') ? "a range is LO:HI; "
                                                                 : "");
        return false;
    }
    const bool one = !colon || (low->kind == NODE_NUMBER && high->kind == NODE_NUMBER &&
                                mpq_equal(low->number, high->number));
    *variable = (Variable){one ? low : NULL, region_between(formula, low, high)};
    return one || variable->range.low <= variable->range.high ||
           FAIL(error, FAULT_INPUT, "there is no double in that range, which is LOW:HIGH");
}

static bool refuse_unbound(const char *names, const char *first, GError **error)
{
    return FAIL(error, FAULT_INPUT,
                "%.200s %s no value; add one, or a range: %.40s=1.5 or %.40s=0:10%s", names,
                strchr(names, ',') ? "have" : "has", first, first,
                g_ascii_strcasecmp(first, "e") == 0 ? " (the constant is M_E)" : "");
}

static bool bind_inputs(Formula *formula, bool is_core, GHashTable *bindings, Variable *variables,
                        GError **error)
{
    g_autoptr(GString) unbound = g_string_new(NULL);
    const char *first = NULL;
    for (guint i = 0; formula->body && i < formula->inputs->len; i++) {
        const char *name = formula_input_name(formula, i);
        const char *text = g_hash_table_lookup(bindings, name);
        variables[i] = (Variable){NULL, {-HUGE_VAL, HUGE_VAL}};
        if (text && !parse_binding(formula, text, &variables[i], error)) {
            g_prefix_error(error, "%s=%.80s: ", name, text);
            return false;
        }
        if (!text && !is_core) {
            first = first ? first : name;
            text_list_add(unbound, name);
        }
    }
    return !first || refuse_unbound(unbound->str, first, error);
}

/* What the user has not bound takes the example's value, where it has one. */
static bool take_example(const Formula *formula, GHashTable *bindings, Variable *variables)
{
    bool taken = false;
    for (guint i = 0; formula->body && i < formula->inputs->len; i++) {
        const FormulaSlot *slot = formula_slot(formula, formula_input_slot(formula, i));
        if (slot->example && !g_hash_table_contains(bindings, slot->name)) {
            variables[i].value = slot->example;
            taken = true;
        }
    }
    return taken;
}

static void set_variables(Query *query, const Variable *variables)
{
    const Formula *formula = query->formula;
    for (guint i = 0; formula->body && i < formula->inputs->len; i++) {
        const Range allowed = region_of_input(formula, i);
        query->variables[i] = (Variable){variables[i].value,
                                         {fmax(variables[i].range.low, allowed.low),
                                          fmin(variables[i].range.high, allowed.high)}};
    }
}

bool query_add(GPtrArray *queries, Formula *formula, bool is_core, GHashTable *bindings,
               GError **error)
{
    Variable asked[LIMIT_VARIABLES] = {0};
    Variable example[LIMIT_VARIABLES];
    if (!bind_inputs(formula, is_core, bindings, asked, error)) {
        return false;
    }
    memcpy(example, asked, sizeof example);
    const bool has_example = take_example(formula, bindings, example);
    if (!has_example || formula->precondition) {
        set_variables(append_query(queries, formula, ""), asked);
    }
    if (has_example) {
        set_variables(append_query(queries, formula, formula->precondition ? ", its example" : ""),
                      example);
    }
    return true;
}

bool query_is_sampled(const Query *query)
{
    for (guint i = 0; i < query->formula->inputs->len; i++) {
        if (!query->variables[i].value) {
            return true;
        }
    }
    return false;
}

char *query_describe_inputs(const Query *query)
{
    const Formula *formula = query->formula;
    GString *list = g_string_new(NULL);
    for (guint i = 0; formula->body && i < formula->inputs->len; i++) {
        const Variable *variable = &query->variables[i];
        g_autofree char *value =
            variable->value
                ? formula_print_briefly(formula, variable->value, VALUE_WIDTH)
                : g_strdup_printf("%.15g:%.15g", variable->range.low, variable->range.high);
        g_autofree char *item = g_strconcat(formula_input_name(formula, i), "=", value, NULL);
        text_list_add(list, item);
    }
    return g_string_free(list, FALSE);
}

guint query_count_points(const Query *query)
{
    return MAX(query->truths->len, query->doubt != NULL);
}

const double *query_point(const Query *query, guint index)
{
    const guint first = index * query->formula->inputs->len;
    return first < query->points->len ? &g_array_index(query->points, double, first) : NULL;
}

void place_init(Place *place, const Query *query, mpfr_prec_t precision)
{
    place->count = query->formula->inputs->len;
    for (guint i = 0; i < place->count; i++) {
        mpfr_init2(place->numbers[i], precision);
    }
}

void place_clear(Place *place)
{
    for (guint i = 0; i < place->count; i++) {
        mpfr_clear(place->numbers[i]);
    }
}

void place_set(Place *place, const Query *query, const double *point)
{
    for (guint i = 0; i < place->count; i++) {
        place->given[i] = (Given){query->variables[i].value, place->numbers[i]};
        if (!query->variables[i].value) {
            mpfr_set_d(place->numbers[i], point[i], MPFR_RNDN);
        }
    }
}
