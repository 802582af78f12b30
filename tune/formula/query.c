#include "tune/formula/query.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "input/formula/infix.h"
#include "input/formula/print.h"
#include "tune/formula/point.h"
#include "tune/formula/region.h"

enum {
    NAME_WIDTH = 70,
    VALUE_WIDTH = 48,
    VALUE_BITS = 64,
};

void query_free(Query *query)
{
    g_free(query->name);
    g_free(query->refusal);
    g_free(query->doubt);
    g_array_unref(query->points);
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
    query->points = point_array();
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

static Format type_of(const FormulaSlot *slot)
{
    Format type;
    format_find(slot->type ? slot->type : "f64", &type, NULL);
    return type;
}

static bool round_constant(const Formula *formula, const Node *value, const Format *format,
                           mpfr_ptr rounded)
{
    g_auto(Prover) prover;
    prover_init(&prover, formula);
    Encoded encoded;
    const bool found = prover_round(&prover, value, format, encoded.bytes);
    if (found) {
        encoding_load(format, rounded, encoded.bytes);
    }
    return found;
}

/* An input that its core declares as binary32 is one, so a value for it is rounded to that. */
static const Node *round_to_type(Formula *formula, guint input, const Node *value)
{
    const FormulaSlot *slot = formula_slot(formula, formula_input_slot(formula, input));
    const Format type = type_of(slot);
    MPFR_DECL_INIT(rounded, VALUE_BITS);
    if (!value || !slot->type || !round_constant(formula, value, &type, rounded) ||
        (value->kind == NODE_NUMBER && mpfr_cmp_q(rounded, value->number) == 0)) {
        return value;
    }
    g_autofree char *text = encoding_hex(rounded);
    const Node *number = infix_parse_constant(formula, (Span){text, strchr(text, '\0')}, NULL);
    return number ? number : value;
}

static void set_variables(Query *query, Formula *formula, const Variable *variables)
{
    for (guint i = 0; formula->body && i < formula->inputs->len; i++) {
        const Range allowed = region_of_input(formula, i);
        query->variables[i] = (Variable){round_to_type(formula, i, variables[i].value),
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
        set_variables(append_query(queries, formula, ""), formula, asked);
    }
    if (has_example) {
        set_variables(append_query(queries, formula, formula->precondition ? ", its example" : ""),
                      formula, example);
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

Axis query_axis(const Query *query, guint input, const Format *format)
{
    const FormulaSlot *slot =
        formula_slot(query->formula, formula_input_slot(query->formula, input));
    const Variable *variable = &query->variables[input];
    const Format type = type_of(slot);
    return axis_new(variable->value ? (Range){0, 0} : variable->range, &type, slot->is_whole,
                    format);
}

bool query_draws_by_pattern(const Query *query, guint input)
{
    const Variable *variable = &query->variables[input];
    return !variable->value &&
           (query->is_sparse || isinf(variable->range.low) || isinf(variable->range.high));
}
