#include "input/formula/lowering.h"

#include <string.h>

#include "input/bounds.h"
#include "input/formula/scanner.h"

bool lowering_refuse(const Lowering *lowering, const Datum *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = scanner_place(lowering->text, at->text.start);
    lowering->formula->refusal = g_strdup_printf("%s: %s", place, reason);
    return false;
}

#define REFUSE(...) (lowering_refuse(__VA_ARGS__), NULL)

static bool is_numeric(const Datum *datum)
{
    const char *next = datum->text.start;
    next += *next == '-' || *next == '+';
    next += next < datum->text.end && *next == '.';
    return next < datum->text.end && g_ascii_isdigit(*next);
}

bool lowering_is_name(const Datum *datum)
{
    return !datum->items && *datum->text.start != '"' && !is_numeric(datum);
}

bool lowering_check_properties(const Lowering *lowering, const Datum *list, guint first)
{
    for (guint i = first; i + 1 < datum_length(list); i += 2) {
        if (*datum_item(list, i)->text.start != ':' || i + 2 == datum_length(list)) {
            return lowering_refuse(
                lowering, datum_item(list, i),
                "expected pairs of a :property and its value, and then one body");
        }
    }
    return true;
}

const Datum *lowering_property(const Datum *list, guint first, const char *key)
{
    for (guint i = first; i + 1 < datum_length(list); i += 2) {
        if (datum_is(datum_item(list, i), key)) {
            return datum_item(list, i + 1);
        }
    }
    return NULL;
}

bool lowering_read_context(const Lowering *lowering, const Datum *list, guint first,
                           const Precision **precision)
{
    static const Precision known[] = {
        {"binary16", 11, "f16"},  {"bfloat16", 8, "bf16"}, {"binary32", 24, "f32"},
        {"binary64", 53, NULL},   {"binary80", 64, NULL},  {"binary128", 113, NULL},
        {"real", G_MAXINT, NULL}, {"integer", 0, NULL},
    };
    const Datum *rounding = lowering_property(list, first, ":round");
    const Datum *name = lowering_property(list, first, ":precision");
    if (rounding && !datum_is(rounding, "nearestEven")) {
        return lowering_refuse(lowering, rounding,
                               "fpmap rounds only to nearestEven, and this :round is '%s'",
                               span_excerpt(rounding->text).text);
    }
    for (size_t i = 0; name && i < G_N_ELEMENTS(known); i++) {
        if (datum_is(name, known[i].name)) {
            *precision = &known[i];
            return true;
        }
    }
    return !name || lowering_refuse(lowering, name,
                                    "fpmap knows only the :precision binary16, bfloat16, binary32, "
                                    "binary64, binary80, binary128, real and integer");
}

/* A fraction is one literal, which is rounded once. */
static const Node *lower_number(const Lowering *lowering, const Datum *datum)
{
    const Span text = datum->text;
    const char *slash = memchr(text.start, '/', span_length(text));
    const char *reason = "is not a number";
    Node *node =
        node_number(lowering->formula, (Span){text.start, slash ? slash : text.end}, &reason);
    const Node *below =
        node && slash ? node_number(lowering->formula, (Span){slash + 1, text.end}, &reason) : NULL;
    if (!node || (slash && (!below || mpq_sgn(below->number) == 0))) {
        return REFUSE(lowering, datum, "'%s' %s", span_excerpt(text).text, reason);
    }
    if (slash) {
        mpq_div(node->number, node->number, below->number);
        g_free(node->spelling);
        node->spelling = datum_text(datum);
    }
    return node;
}

static const Node *lower_name(const Lowering *lowering, const Datum *datum)
{
    Formula *formula = lowering->formula;
    for (guint i = lowering->scope->len; i-- > 0;) {
        const int slot = g_array_index(lowering->scope, int, i);
        if (datum_is(datum, formula_slot(formula, slot)->name)) {
            return node_variable(formula, slot);
        }
    }
    g_autofree char *name = datum_text(datum);
    if (datum_is(datum, "TRUE") || datum_is(datum, "FALSE")) {
        Node *empty = node_new(formula, *name == 'T' ? NODE_AND : NODE_OR, NULL, NULL);
        empty->spelling = g_steal_pointer(&name);
        return empty;
    }
    const Node *constant = lowering_is_name(datum) ? node_constant(formula, name) : NULL;
    return constant ? constant
                    : REFUSE(lowering, datum, "'%s' %s", span_excerpt(datum->text).text,
                             datum_is(datum, "NAN") ? "has no exact value to measure against"
                                                    : "is an unbound variable");
}

static const Node *lower(Lowering *lowering, const Datum *datum);

const Node *lower_typed(Lowering *lowering, const Datum *datum, bool condition)
{
    const Node *node = lower(lowering, datum);
    if (node && node->is_condition != condition) {
        return REFUSE(lowering, datum, "this is a %s, where a %s is needed",
                      condition ? "number" : "condition", condition ? "condition" : "number");
    }
    return node;
}

/* Gives a node the list's operands, of which there must be from `least` to `most`. */
static Node *with_operands(Lowering *lowering, const Datum *list, Node *node, guint least,
                           guint most)
{
    const guint count = datum_length(list) - 1;
    if (count < least || count > most) {
        return REFUSE(lowering, list, "%s cannot take %u operand%s",
                      span_excerpt(datum_item(list, 0)->text).text, count, count == 1 ? "" : "s");
    }
    for (guint i = 1; i <= count; i++) {
        const Node *operand = lower_typed(lowering, datum_item(list, i),
                                          node->is_condition && node->kind != NODE_COMPARE);
        if (!operand) {
            return NULL;
        }
        node_add(node, operand);
    }
    return node;
}

static const Node *lower_if(Lowering *lowering, const Datum *list)
{
    if (datum_length(list) != 4) {
        return REFUSE(lowering, list, "if takes a condition and two values");
    }
    const Node *condition = lower_typed(lowering, datum_item(list, 1), true);
    const Node *yes = condition ? lower(lowering, datum_item(list, 2)) : NULL;
    const Node *no = yes ? lower_typed(lowering, datum_item(list, 3), yes->is_condition) : NULL;
    Node *choice = no ? node_new(lowering->formula, NODE_IF, condition, yes) : NULL;
    if (choice) {
        node_add(choice, no);
    }
    return choice;
}

/* Assigns each [NAME VALUE ...] to a new slot. Unless `in_turn`, no value sees those slots. */
static bool bind_all(Lowering *lowering, const Datum *bindings, guint width, bool in_turn,
                     Node *sequence)
{
    for (guint i = 0; i < datum_length(bindings); i++) {
        const Datum *binding = datum_item(bindings, i);
        if (datum_length(binding) != width || !lowering_is_name(datum_item(binding, 0))) {
            return lowering_refuse(lowering, binding, "expected [NAME VALUE%s]",
                                   width == 3 ? " UPDATE" : "");
        }
        const Node *value = lower(lowering, datum_item(binding, 1));
        if (!value) {
            return false;
        }
        g_autofree char *name = datum_text(datum_item(binding, 0));
        const int slot = formula_add_slot(lowering->formula, name, value->is_condition);
        node_add(sequence, node_assign(lowering->formula, slot, value));
        g_array_append_vals(lowering->scope, &slot, in_turn);
    }
    for (guint i = 0; !in_turn && i < sequence->children->len; i++) {
        g_array_append_vals(lowering->scope, &node_child(sequence, i)->slot, 1);
    }
    return true;
}

/* Unless `in_turn`, the updates go to spare slots, and are copied back when all are made. */
static bool add_loop(Lowering *lowering, const Datum *list, bool in_turn, Node *sequence)
{
    Formula *formula = lowering->formula;
    const Datum *bindings = datum_item(list, 2);
    const Node *condition = lower_typed(lowering, datum_item(list, 1), true);
    Node *loop = node_new(formula, NODE_WHILE, condition, NULL);
    for (guint i = 0; condition && i < datum_length(bindings); i++) {
        const int slot = node_child(sequence, i)->slot;
        const FormulaSlot variable = *formula_slot(formula, slot);
        const Node *update =
            lower_typed(lowering, datum_item(datum_item(bindings, i), 2), variable.is_condition);
        if (!update) {
            return false;
        }
        const int target =
            in_turn ? slot : formula_add_slot(formula, variable.name, variable.is_condition);
        node_add(loop, node_assign(formula, target, update));
    }
    for (guint i = 0; condition && !in_turn && i < datum_length(bindings); i++) {
        const Node *spare = node_variable(formula, node_child(loop, i + 1)->slot);
        node_add(loop, node_assign(formula, node_child(sequence, i)->slot, spare));
    }
    node_add(sequence, loop);
    return condition != NULL;
}

/* (let BINDINGS BODY) and (while CONDITION BINDINGS BODY), each with or without a star. */
static const Node *lower_block(Lowering *lowering, const Datum *list, bool loop)
{
    const guint length = loop ? 4 : 3;
    const bool in_turn = datum_item(list, 0)->text.end[-1] == '*';
    if (datum_length(list) != length || !datum_item(list, length - 2)->items) {
        return REFUSE(lowering, list, "%s a list of bindings and a body",
                      loop ? "while takes a condition," : "let takes");
    }
    const guint outer = lowering->scope->len;
    Node *sequence = node_new(lowering->formula, NODE_SEQUENCE, NULL, NULL);
    const bool bound =
        bind_all(lowering, datum_item(list, length - 2), length - 1, in_turn, sequence) &&
        (!loop || add_loop(lowering, list, in_turn, sequence));
    const Node *body = bound ? lower(lowering, datum_item(list, length - 1)) : NULL;
    node_add(sequence, body);
    g_array_set_size(lowering->scope, outer);
    return body ? sequence : NULL;
}

/* The format is what is being chosen, so a precision counts only if it changes the exact value. */
static const Node *lower_annotated(Lowering *lowering, const Datum *list)
{
    if (datum_length(list) < 2) {
        return REFUSE(lowering, list, "! needs an expression");
    }
    const Precision *precision = NULL;
    if (!lowering_check_properties(lowering, list, 1) ||
        !lowering_read_context(lowering, list, 1, &precision)) {
        return NULL;
    }
    const bool outer = lowering->whole;
    lowering->whole = precision ? precision->bits == 0 : outer;
    lowering->formula->is_mixed |=
        precision && !lowering->whole && precision->bits != lowering->bits;
    const Node *node = lower(lowering, datum_item(list, datum_length(list) - 1));
    lowering->whole = outer;
    return node;
}

/* +, -, * and / of more than two operands go from the left. */
static const Node *lower_arithmetic(Lowering *lowering, const Datum *list, const char *primitive)
{
    Formula *formula = lowering->formula;
    const bool negates = datum_length(list) == 2 && strcmp(primitive, "sub") == 0;
    const Node *all = with_operands(lowering, list, node_call(formula, "neg", NULL, NULL),
                                    negates ? 1 : 2, LIMIT_NODES);
    const Node *node = all && !negates ? node_child(all, 0) : all;
    for (guint i = 1; all && i < all->children->len; i++) {
        node = node_call(formula, primitive, node, node_child(all, i));
    }
    return node;
}

static const Node *lower_call(Lowering *lowering, const Datum *list, const char *name)
{
    static const char *const symbols[][2] = {
        {"+", "add"}, {"-", "sub"}, {"*", "mul"}, {"/", "div"}};
    static const char *const arrays[] = {"array", "dim",     "size", "ref", "tensor",
                                         "for",   "tensor*", "for*", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (strcmp(name, symbols[i][0]) == 0) {
            return lower_arithmetic(lowering, list, symbols[i][1]);
        }
    }
    if (strcmp(name, "cast") == 0 && datum_length(list) == 2) {
        return lower_typed(lowering, datum_item(list, 1), false);
    }
    const Primitive *primitive = primitive_called(name);
    if (!primitive) {
        return REFUSE(lowering, list, "fpmap does not run '%s'%s",
                      span_excerpt(datum_item(list, 0)->text).text,
                      g_strv_contains(arrays, name) ? ", nor any of FPCore's arrays and indices"
                                                    : "");
    }
    return with_operands(lowering, list, node_call(lowering->formula, primitive->name, NULL, NULL),
                         (guint)primitive->arity, (guint)primitive->arity);
}

static const Node *lower_list(Lowering *lowering, const Datum *list, const char *head)
{
    Formula *formula = lowering->formula;
    for (Relation relation = 0; relation < RELATION_COUNT; relation++) {
        if (strcmp(head, relation_symbols[relation]) == 0) {
            Node *comparison = node_new(formula, NODE_COMPARE, NULL, NULL);
            comparison->relation = relation;
            return with_operands(lowering, list, comparison, 2, LIMIT_VARIABLES);
        }
    }
    if (strcmp(head, "and") == 0 || strcmp(head, "or") == 0) {
        Node *all = node_new(formula, *head == 'a' ? NODE_AND : NODE_OR, NULL, NULL);
        return with_operands(lowering, list, all, 1, LIMIT_NODES);
    }
    if (strcmp(head, "not") == 0) {
        return with_operands(lowering, list, node_new(formula, NODE_NOT, NULL, NULL), 1, 1);
    }
    if (g_strv_contains((const char *[]){"let", "let*", "while", "while*", NULL}, head)) {
        return lower_block(lowering, list, *head == 'w');
    }
    if (strcmp(head, "if") == 0 || strcmp(head, "!") == 0) {
        return *head == '!' ? lower_annotated(lowering, list) : lower_if(lowering, list);
    }
    const Node *call = lower_call(lowering, list, head);
    const bool keeps_whole = strlen(head) == 1 && *head != '/';
    return call && lowering->whole && !keeps_whole ? node_call(formula, "rint", call, NULL) : call;
}

static const Node *lower(Lowering *lowering, const Datum *datum)
{
    if (lowering->formula->nodes->len > LIMIT_NODES) {
        return REFUSE(lowering, datum, "past the limit of %d numbers, names and operations",
                      LIMIT_NODES);
    }
    if (!datum->items) {
        return is_numeric(datum) ? lower_number(lowering, datum) : lower_name(lowering, datum);
    }
    if (datum_length(datum) == 0 || !lowering_is_name(datum_item(datum, 0))) {
        return REFUSE(lowering, datum, "a list must start with an operation");
    }
    g_autofree char *head = datum_text(datum_item(datum, 0));
    return lower_list(lowering, datum, head);
}
