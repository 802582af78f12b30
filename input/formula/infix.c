#include "input/formula/infix.h"

#include <string.h>

#include "core/text.h"
#include "input/bounds.h"
#include "input/formula/scanner.h"

/* Up to here, x^n is multiplied out. */
enum {
    WHOLE_POWER_LIMIT = 64
};

typedef struct {
    Formula *formula;
    Span text;
    const Symbol *next;
    bool constant; /* no variable may stand in it */
    bool arrays;
    guint node_limit;
    int depth;
    GError **error;
} Parser;

typedef const Node *Rule(Parser *parser);

static Rule parse_choice, parse_signed;

static const Node *refuse(const Parser *parser, const Symbol *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static const Node *refuse(const Parser *parser, const Symbol *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = scanner_place(parser->text, at->text.start);
    FAULT_SET(parser->error, FAULT_INPUT, "%s: %s", place, reason);
    return NULL;
}

static const Node *expected(const Parser *parser, const char *what)
{
    const Symbol *found = parser->next;
    if (found->kind == SYMBOL_END || found->kind == SYMBOL_BREAK) {
        return refuse(parser, found, "expected %s, but it ends here", what);
    }
    return refuse(parser, found, "expected %s, and found '%s'", what,
                  span_excerpt(found->text).text);
}

static bool take(Parser *parser, const char *mark)
{
    const bool found = strcmp(parser->next->mark, mark) == 0;
    parser->next += found;
    return found;
}

static bool take_due(Parser *parser, const char *mark, const char *what)
{
    return take(parser, mark) || expected(parser, what);
}

/* Checks that what was parsed from `start` on is a condition, or that it is a number. */
static const Node *typed(const Parser *parser, const Symbol *start, const Node *node,
                         bool condition)
{
    if (node && node->is_condition != condition) {
        return refuse(parser, start, "%s",
                      condition ? "this is a number, where a condition such as x < 1 is needed"
                                : "this is a condition, where a number is needed; write c ? 1 : 0");
    }
    return node;
}

static const Node *parse_typed(Parser *parser, Rule *rule, bool condition)
{
    const Symbol *start = parser->next;
    return typed(parser, start, rule(parser), condition);
}

/* Every rule that can reach itself goes through here. */
static const Node *nested(Parser *parser, Rule *rule)
{
    if (parser->depth == LIMIT_NESTING) {
        return refuse(parser, parser->next, "past the limit of %d levels of nesting",
                      LIMIT_NESTING);
    }
    parser->depth++;
    const Node *node = rule(parser);
    parser->depth--;
    return node;
}

static const Node *parse_inner(Parser *parser)
{
    return nested(parser, parse_choice);
}

static const Node *parse_inner_signed(Parser *parser)
{
    return nested(parser, parse_signed);
}

/* Whatever its suffix in C, the literal is rounded to each format in turn. */
static const Node *parse_number(Parser *parser)
{
    const Symbol *symbol = parser->next++;
    const char *reason = NULL;
    Node *node = node_number(parser->formula, symbol->text, &reason);
    const Span stem = {symbol->text.start, symbol->text.end - 1};
    const bool pointed =
        strcspn(stem.start, span_starts(stem, "0x") ? "pP" : ".eE") < span_length(stem);
    if (node) {
        node->is_c_double = pointed;
    } else if (pointed && strchr("fFlL", *stem.end)) {
        node = node_number(parser->formula, stem, &reason);
    }
    if (node) {
        g_free(node->spelling);
        node->spelling = g_strndup(symbol->text.start, span_length(symbol->text));
    }
    return node ? node
                : refuse(parser, symbol, "'%s' %s%s", span_excerpt(symbol->text).text, reason,
                         g_ascii_isalpha(*stem.end) ? "; a product needs its *" : "");
}

static const Node *refuse_function(const Parser *parser, const Symbol *symbol)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Primitive *primitive = primitives; primitive->name; primitive++) {
        if (primitive_called(primitive->name) == primitive) {
            text_list_add(names, primitive->name);
        }
    }
    return refuse(parser, symbol, "unknown function '%s' (a product needs its *); there are %s",
                  span_excerpt(symbol->text).text, names->str);
}

/* Up to and with the closing bracket. */
static bool parse_operands(Parser *parser, Node *node, const char *closer)
{
    do {
        const Node *operand = parse_typed(parser, parse_inner, false);
        if (!operand) {
            return false;
        }
        node_add(node, operand);
    } while (take(parser, ","));
    return take_due(parser, closer,
                    *closer == ')' ? "an operator, ',' or ')'" : "an operator, ',' or ']'");
}

static const Node *parse_call(Parser *parser, const Symbol *symbol, const char *name)
{
    const Primitive *primitive =
        primitive_called(g_str_has_prefix(name, "math.") ? name + strlen("math.") : name);
    if (!primitive) {
        return refuse_function(parser, symbol);
    }
    Node *call = node_call(parser->formula, primitive->name, NULL, NULL);
    if (!parse_operands(parser, call, ")")) {
        return NULL;
    }
    return (int)call->children->len == primitive->arity
               ? call
               : refuse(parser, symbol, "%s takes %d argument%s, and has %u", name,
                        primitive->arity, primitive->arity == 1 ? "" : "s", call->children->len);
}

/* A variable, or with u[i,j] or u[i][j] an element. */
static const Node *parse_use(Parser *parser, const Symbol *symbol, int slot)
{
    Node *node = node_variable(parser->formula, slot);
    node->offset = (size_t)(symbol->text.start - parser->text.start);
    while (parser->arrays && take(parser, "[")) {
        node->kind = NODE_ELEMENT;
        if (!parse_operands(parser, node, "]")) {
            return NULL;
        }
    }
    return node;
}

/* Such as np.pi or math.e. */
static const Node *parse_module_constant(const Parser *parser, const Symbol *symbol,
                                         const char *member)
{
    const Node *constant =
        node_constant(parser->formula, strcmp(member, "e") == 0 ? "M_E" : member);
    return constant ? constant
                    : refuse(parser, symbol, "unknown constant '%s'; there are pi, e and inf",
                             span_excerpt(symbol->text).text);
}

static const Node *parse_name(Parser *parser)
{
    Formula *formula = parser->formula;
    const Symbol *symbol = parser->next++;
    g_autofree char *name = g_strndup(symbol->text.start, span_length(symbol->text));
    if (take(parser, "(")) {
        return parse_call(parser, symbol, name);
    }
    if (strchr(name, '.')) {
        return parse_module_constant(parser, symbol, strchr(name, '.') + 1);
    }
    for (int slot = (int)formula->slots->len - 1; !parser->constant && slot >= 0; slot--) {
        if (strcmp(formula_slot(formula, slot)->name, name) == 0) {
            return parse_use(parser, symbol, slot);
        }
    }
    /* FPCore's E is more often an energy or a modulus here. */
    const Node *constant = strcmp(name, "E") == 0 || *parser->next->mark == '['
                               ? NULL
                               : node_constant(formula, strcmp(name, "\u03c0") == 0 ? "pi" : name);
    if (constant) {
        return constant;
    }
    if (parser->constant) {
        return refuse(parser, symbol, "'%s' is not a number", span_excerpt(symbol->text).text);
    }
    return formula->inputs->len < LIMIT_VARIABLES
               ? parse_use(parser, symbol, formula_add_input(formula, name))
               : refuse(parser, symbol, "past the limit of %d variables", LIMIT_VARIABLES);
}

static const Node *parse_atom(Parser *parser)
{
    if (parser->formula->nodes->len > parser->node_limit) {
        return refuse(parser, parser->next, "past the limit of %d numbers, names and operations",
                      LIMIT_NODES);
    }
    if (parser->next->kind == SYMBOL_NUMBER) {
        return parse_number(parser);
    }
    if (parser->next->kind == SYMBOL_NAME) {
        return parse_name(parser);
    }
    if (!take(parser, "(")) {
        return expected(parser, "a number, a name or '('");
    }
    const Node *node = parse_inner(parser);
    return node && take_due(parser, ")", "an operator or ')'") ? node : NULL;
}

static bool is_small_whole(const Node *node)
{
    node = primitive_is(node->primitive, "neg") ? node_child(node, 0) : node;
    return node->kind == NODE_NUMBER && mpz_cmp_ui(mpq_denref(node->number), 1) == 0 &&
           mpz_cmpabs_ui(mpq_numref(node->number), WHOLE_POWER_LIMIT) <= 0;
}

static const Node *parse_power(Parser *parser)
{
    const Symbol *start = parser->next;
    const Node *base = parse_atom(parser);
    if (!base || !take(parser, "^")) {
        return base;
    }
    const Node *power =
        typed(parser, start, base, false) ? parse_typed(parser, parse_inner_signed, false) : NULL;
    return power ? node_call(parser->formula, is_small_whole(power) ? "power" : "pow", base, power)
                 : NULL;
}

static const Node *parse_signed(Parser *parser)
{
    const char sign = *parser->next->mark;
    if (!take(parser, "-") && !take(parser, "+") && !take(parser, "!")) {
        return parse_power(parser);
    }
    const Node *operand = parse_typed(parser, parse_inner_signed, sign == '!');
    if (!operand || sign == '+') {
        return operand;
    }
    return sign == '!' ? node_new(parser->formula, NODE_NOT, operand, NULL)
                       : node_call(parser->formula, "neg", operand, NULL);
}

/* Operands with one of two marks between, joined from the left by the primitive of each. */
static const Node *parse_chain(Parser *parser, Rule *operand, const char *const forms[2][2])
{
    const Symbol *start = parser->next;
    const Node *left = operand(parser);
    while (left) {
        const int form = take(parser, forms[0][0]) ? 0 : take(parser, forms[1][0]) ? 1 : -1;
        if (form < 0) {
            break;
        }
        const Node *right =
            typed(parser, start, left, false) ? parse_typed(parser, operand, false) : NULL;
        left = right ? node_call(parser->formula, forms[form][1], left, right) : NULL;
    }
    return left;
}

static const Node *parse_product(Parser *parser)
{
    static const char *const forms[2][2] = {{"*", "mul"}, {"/", "div"}};
    return parse_chain(parser, parse_signed, forms);
}

static const Node *parse_sum(Parser *parser)
{
    static const char *const forms[2][2] = {{"+", "add"}, {"-", "sub"}};
    return parse_chain(parser, parse_product, forms);
}

/* Operands with one mark between, all under one node. */
static const Node *parse_list(Parser *parser, const Symbol *start, Node *list, Rule *operand,
                              const char *mark)
{
    const bool conditions = list->kind != NODE_COMPARE;
    const Node *last = typed(parser, start, node_child(list, 0), conditions);
    while (last && take(parser, mark)) {
        last = parse_typed(parser, operand, conditions);
        node_add(list, last);
    }
    return last ? list : NULL;
}

static const Node *parse_comparison(Parser *parser)
{
    const Symbol *start = parser->next;
    const Node *first = parse_sum(parser);
    for (Relation relation = 0; first && relation < RELATION_COUNT; relation++) {
        if (strcmp(parser->next->mark, relation_symbols[relation]) == 0) {
            Node *list = node_new(parser->formula, NODE_COMPARE, first, NULL);
            list->relation = relation;
            return parse_list(parser, start, list, parse_sum, relation_symbols[relation]);
        }
    }
    return first;
}

static const Node *parse_logic(Parser *parser, NodeKind kind, Rule *operand, const char *mark)
{
    const Symbol *start = parser->next;
    const Node *first = operand(parser);
    return first && strcmp(parser->next->mark, mark) == 0
               ? parse_list(parser, start, node_new(parser->formula, kind, first, NULL), operand,
                            mark)
               : first;
}

static const Node *parse_and(Parser *parser)
{
    return parse_logic(parser, NODE_AND, parse_comparison, "&&");
}

static const Node *parse_choice(Parser *parser)
{
    const Symbol *start = parser->next;
    const Node *condition = parse_logic(parser, NODE_OR, parse_and, "||");
    if (!condition || !take(parser, "?")) {
        return condition;
    }
    const Node *yes = typed(parser, start, condition, true) ? parse_inner(parser) : NULL;
    const Node *no = yes && take_due(parser, ":", "an operator or ':'")
                         ? parse_typed(parser, parse_inner, yes->is_condition)
                         : NULL;
    Node *choice = no ? node_new(parser->formula, NODE_IF, condition, yes) : NULL;
    if (choice) {
        node_add(choice, no);
    }
    return choice;
}

static void skip_breaks(Parser *parser)
{
    while (parser->next->kind == SYMBOL_BREAK) {
        parser->next++;
    }
}

static bool at_assignment(const Parser *parser)
{
    return parser->next->kind == SYMBOL_NAME && strcmp(parser->next[1].mark, "=") == 0;
}

/* The rest of a statement. */
static const Node *parse_to_end(Parser *parser)
{
    const Node *value = parse_choice(parser);
    if (value && parser->next->kind != SYMBOL_BREAK && parser->next->kind != SYMBOL_END) {
        return expected(parser, "an operator");
    }
    skip_breaks(parser);
    return value;
}

static const Node *assign(Parser *parser, const Symbol *target, const Node *value)
{
    g_autofree char *name = g_strndup(target->text.start, span_length(target->text));
    return node_assign(parser->formula,
                       formula_add_slot(parser->formula, name, value->is_condition), value);
}

/* Returns an assignment, or for the last statement its value. */
static const Node *parse_statement(Parser *parser)
{
    const Symbol *start = parser->next;
    const bool assigns = at_assignment(parser);
    parser->next += assigns ? 2 : 0;
    const Symbol *value_start = parser->next;
    const Node *value = parse_to_end(parser);
    if (!value || parser->next->kind == SYMBOL_END) {
        return typed(parser, value_start, value, false);
    }
    return assigns ? assign(parser, start, value)
                   : refuse(parser, start, "nothing uses this value; name it, as in t = ...");
}

static const Node *parse_assignment(Parser *parser)
{
    const Symbol *start = parser->next;
    const bool scalar = at_assignment(parser);
    if (!scalar && (start->kind != SYMBOL_NAME || *start[1].mark != '[')) {
        return refuse(parser, start, "expected NAME = ..., or an update such as v[i,j,k] = ...");
    }
    parser->next += scalar;
    const Node *element = scalar ? NULL : parse_name(parser);
    const Node *value = (scalar || element) && take_due(parser, "=", "'='")
                            ? parse_typed(parser, parse_to_end, false)
                            : NULL;
    if (!value) {
        return NULL;
    }
    return scalar ? assign(parser, start, value)
                  : node_new(parser->formula, NODE_STORE, element, value);
}

static const Node *parse_assignments(Parser *parser)
{
    Node *sequence = node_new(parser->formula, NODE_SEQUENCE, NULL, NULL);
    skip_breaks(parser);
    const Node *statement = NULL;
    do {
        statement = parse_assignment(parser);
        node_add(sequence, statement);
    } while (statement && parser->next->kind != SYMBOL_END);
    return statement ? sequence : NULL;
}

static const Node *parse_statements(Parser *parser)
{
    Node *sequence = node_new(parser->formula, NODE_SEQUENCE, NULL, NULL);
    skip_breaks(parser);
    const Node *statement = NULL;
    do {
        const Symbol *start = parser->next;
        statement = parse_statement(parser);
        /* A line that starts with a sign may be meant to go on from the one before. */
        if (statement && sequence->children->len > 0 && *start[-1].text.start != ';' &&
            (*start->mark == '+' || *start->mark == '-')) {
            return refuse(parser, start,
                          "to go on from the last line, end that one with this sign; to begin "
                          "anew, end it with ';'");
        }
        node_add(sequence, statement);
    } while (statement && statement->kind == NODE_ASSIGN);
    return statement && sequence->children->len > 1 ? sequence : statement;
}

static const Node *parse_constant(Parser *parser)
{
    const Node *node = parse_typed(parser, parse_choice, false);
    skip_breaks(parser);
    return node && parser->next->kind != SYMBOL_END ? expected(parser, "an operator") : node;
}

static const Node *parse(Formula *formula, Span text, Rule *rule, GError **error)
{
    if (span_length(text) > LIMIT_FORMULA_KIB << 10) {
        FAULT_SET(error, FAULT_INPUT, "past the limit of %d KiB for a formula", LIMIT_FORMULA_KIB);
        return NULL;
    }
    g_autofree char *copy = g_strndup(text.start, span_length(text));
    const Span own = {copy, copy + span_length(text)};
    const char *bad = NULL;
    const bool valid = g_utf8_validate_len(copy, span_length(own), &bad);
    g_autoptr(GArray) symbols = scanner_symbols((Span){copy, bad}, rule == parse_assignments);
    Parser parser = {formula,
                     own,
                     &g_array_index(symbols, Symbol, 0),
                     rule == parse_constant,
                     rule == parse_assignments,
                     formula->nodes->len + LIMIT_NODES,
                     .error = error};
    return valid ? rule(&parser)
                 : refuse(&parser, parser.next + symbols->len - 1, "this is not UTF-8 text");
}

Formula *infix_parse(Span text, GError **error)
{
    g_autoptr(Formula) formula = formula_new();
    formula->body = parse(formula, text, parse_statements, error);
    return formula->body ? g_steal_pointer(&formula) : NULL;
}

Formula *infix_parse_with_arrays(Span text, GError **error)
{
    g_autoptr(Formula) formula = formula_new();
    formula->body = parse(formula, text, parse_assignments, error);
    return formula->body ? g_steal_pointer(&formula) : NULL;
}

const Node *infix_parse_constant(Formula *formula, Span text, GError **error)
{
    return parse(formula, text, parse_constant, error);
}
