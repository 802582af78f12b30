/* Turns arithmetic into Terms. */
#include <float.h>
#include <math.h>

#include "tune/program/model/library.h"
#include "tune/program/model/walk.h"

enum {
    DEEPEST_MACRO = 8
};

static Term *new_term(const Walk *walk, TermKind kind, const AstNode *node)
{
    return MODEL_NEW(walk->model, Term, kind, node, spot_of(walk, node),
                     .is_float = node->type->kind == TYPE_FLOAT, .value = (double)NAN,
                     .rewrite = NO_CHANGE);
}

static Term *variable(const Walk *walk, const AstNode *node, Slot *slot)
{
    Term *term = new_term(walk, TERM_VARIABLE, node);
    term->slot = term->is_float ? NULL : slot ? slot : unwritten_slot(walk, node);
    return term;
}

static void add_operand(const Walk *walk, Term *term, Term *operand)
{
    term->is_constant =
        (term->is_constant || !term->operands) && operand->is_constant && term->kind != TERM_CALL;
    term->operands = term->operands ? term->operands : model_list(walk->model);
    g_ptr_array_add(term->operands, operand);
}

Formula *add_formula(const Walk *walk, Term *root, Slot *sink)
{
    Formula *formula =
        MODEL_NEW(walk->model, Formula, root, sink, .function = walk->function, .stray = NO_CHANGE);
    g_ptr_array_add(walk->model->formulas, formula);
    return formula;
}

Slot *join_formula(const Formula *formula)
{
    Slot *slot = formula->sink;
    g_autoptr(GPtrArray) terms = term_flatten(formula->root);
    FOR_EACH (const Term, term, terms) {
        slot = slot_join(slot, term->slot);
    }
    return slot;
}

/* DBL_MAX and its kin, written there or in the macro that is. They change as declarations do. */
static void find_limits(const Walk *walk, Term *term, Spot spot, int depth)
{
    const Token *token = spot.token;
    if (IS_ANY(token, "DBL_MAX", "DBL_MIN", "DBL_EPSILON", "DBL_TRUE_MIN")) {
        Site *site = site_at(walk->model, spot, token->begin, token->end,
                             model_text(walk->model, "FLT%s", token->text + strlen("DBL")));
        term->slot = slot_join(term->slot, site_slot(walk->model, site, NULL));
        term->is_limit = true;
        term->is_epsilon |= token_is(token, "DBL_EPSILON");
    }
    const Macro *macro = depth < DEEPEST_MACRO ? sources_macro(walk->model->sources, token) : NULL;
    for (const Token *word = macro ? macro->body : NULL; macro && word < macro->end; word++) {
        find_limits(walk, term, (Spot){macro->name.file, word}, depth + 1);
    }
}

/* Whether a macro is a number, or arithmetic on numbers. One of the system's is taken to be. */
static bool is_constant_macro(const Walk *walk, const Token *name, int depth)
{
    const Macro *macro = sources_macro(walk->model->sources, name);
    if (!macro) {
        return depth == 0 ? !token_is(name + 1, "(") : g_str_has_prefix(name->text, "M_");
    }
    bool is_constant = !macro->takes_arguments && depth < DEEPEST_MACRO;
    for (const Token *token = macro->body; is_constant && token < macro->end; token++) {
        is_constant = token->kind == TOKEN_WORD ? is_constant_macro(walk, token, depth + 1)
                                                : token->kind == TOKEN_LITERAL ||
                                                      IS_ANY(token, "(", ")", "+", "-", "*", "/");
    }
    return is_constant;
}

/* If a node is the whole of such a macro, a cast before the name makes a float of it. */
static Site *macro_site(const Walk *walk, const AstNode *node)
{
    const Spot name = sources_spot(walk->model->sources, node->detail.written);
    if (!name.token || name.token->kind != TOKEN_WORD || !is_constant_macro(walk, name.token, 0)) {
        return NULL;
    }
    const Macro *macro = sources_macro(walk->model->sources, name.token);
    const Token *first = macro ? macro->body + token_is(macro->body, "-") : NULL;
    if (macro && (token_is(first, "(") ? token_closer(first) : first) + 1 != macro->end) {
        return NULL;
    }
    return site_at(walk->model, name, name.token->begin, name.token->end,
                   model_text(walk->model, "(float)%s", name.token->text));
}

static void set_value(Term *term, double value)
{
    const double size = fabs(value);
    term->value = value;
    term->is_out_of_range =
        isfinite(size) && (size > (double)FLT_MAX || (size > 0 && size < (double)FLT_MIN));
}

/* A product of constants can leave a float's range though each of them is inside it. */
static void fold(Term *term)
{
    const double a = ((const Term *)term->operands->pdata[0])->value;
    const double b = ((const Term *)term->operands->pdata[term->operands->len - 1])->value;
    const char operation = *term->node->detail.operation;
    if (term->operands->len == 1) {
        set_value(term, operation == '-' ? -a : a);
    } else if (operation && strchr("+-*/", operation)) {
        set_value(term, operation == '+'   ? a + b
                        : operation == '-' ? a - b
                        : operation == '*' ? a * b
                                           : a / b);
    }
}

static Term *read_literal(const Walk *walk, const AstNode *node)
{
    Term *term = new_term(walk, TERM_LITERAL, node);
    const Spot spelled = spelled_spot(walk, node);
    const Spot written = sources_spot(walk->model->sources, node->detail.written);
    term->is_constant = true;
    if (term->is_float) {
        return term;
    }
    if (spelled.token) {
        set_value(term, g_ascii_strtod(spelled.token->text, NULL));
        term->site = site_at(walk->model, spelled, spelled.token->begin, spelled.token->end,
                             model_text(walk->model, "%sf", spelled.token->text));
    } else if (written.token) {
        find_limits(walk, term, written, 0);
    }
    term->kind = term->is_limit ? TERM_VARIABLE : TERM_LITERAL;
    term->macro = term->is_limit ? NULL : macro_site(walk, node);
    term->is_constant = !term->is_limit;
    return term;
}

static Term *read_cast(Walk *walk, const AstNode *node)
{
    Term *operand = read_value(walk, ast_last_child(node));
    g_auto(Words) words = words_of_expression(walk, node);
    Site *site =
        words.spots->len == 1 ? word_site(walk, g_array_index(words.spots, Spot, 0)) : NULL;
    if (!site) {
        Term *term = variable(walk, node, words_slot(walk, &words));
        add_formula(walk, operand, term->slot);
        return term;
    }
    Term *term = new_term(walk, TERM_CAST, node);
    term->site = site;
    term->value = operand->value;
    add_operand(walk, term, operand);
    return term;
}

static Term *read_conversion(Walk *walk, const AstNode *node)
{
    const AstNode *operand = ast_last_child(node);
    if (node->type->kind == TYPE_FLOAT && operand->type->kind == TYPE_DOUBLE) {
        Term *root = read_value(walk, operand);
        add_formula(walk, root, NULL)->into_float = true;
        Term *term = variable(walk, node, NULL);
        term->is_constant = root->is_constant;
        return term;
    }
    if (node->kind == AST_CAST && node->type->kind == TYPE_DOUBLE) {
        return read_cast(walk, node);
    }
    Term *term = read_value(walk, operand);
    if (node->kind == AST_PARENTHESES && term->is_constant && !term->macro) {
        term->macro = macro_site(walk, node);
    }
    return term->kind == TERM_INTEGER && node->type->kind == TYPE_FLOAT ? variable(walk, node, NULL)
                                                                        : term;
}

/* The name of the double version, if the call is of a math function. */
static const char *math_function(const Walk *walk, const AstNode *node)
{
    const AstNode *callee = node->kind == AST_CALL ? node->target : NULL;
    if (!callee || callee->kind != AST_FUNCTION || callee->detail.form != FORM_OTHER ||
        (!callee->is_external && callee->is_definition)) {
        return NULL;
    }
    const char *name = callee->name;
    if (node->type->kind == TYPE_FLOAT && library_kind(name) == LIBRARY_UNKNOWN) {
        name =
            model_text(walk->model, "%.*s", (int)strlen(name) - g_str_has_suffix(name, "f"), name);
    }
    const LibraryKind kind = library_kind(name);
    g_autoptr(GPtrArray) arguments = arguments_of(node);
    bool is_math =
        kind == LIBRARY_MATH || kind == LIBRARY_GPU_MATH ||
        (kind == LIBRARY_OVERLOADED && !callee->detail.pattern && type_is_floating(node->type));
    FOR_EACH (const AstNode, argument, arguments) {
        is_math = is_math && argument->type->kind != TYPE_RECORD;
    }
    return is_math && (type_is_floating(node->type) || type_has_double(callee->type)) ? name : NULL;
}

bool calls_math(const Walk *walk, const AstNode *node)
{
    return math_function(walk, node) != NULL;
}

/* So can a power of constants. */
static void fold_power(Term *call)
{
    const double a = ((const Term *)call->operands->pdata[0])->value;
    const double b = ((const Term *)call->operands->pdata[call->operands->len - 1])->value;
    set_value(call, g_str_equal(call->function, "pow")             ? pow(a, b)
                    : g_str_equal(call->function, "exp")           ? exp(a)
                    : g_str_equal(call->function, "exp2")          ? exp2(a)
                    : g_str_equal(call->function, "exp10")         ? pow(10, a)
                    : IS_ONE_OF(call->function, "ldexp", "scalbn") ? a * exp2(b)
                                                                   : (double)NAN);
}

static Term *read_math(Walk *walk, const AstNode *node)
{
    Term *term = new_term(walk, TERM_CALL, node);
    term->function = math_function(walk, node);
    const LibraryKind kind = library_kind(term->function);
    const Spot name = callee_name(node) ? spelled_spot(walk, callee_name(node)) : (Spot){0};
    const bool in_std = name.token && token_is(token_qualifier(name.token), "std");
    bool has_overloads = kind == LIBRARY_MATH && (walk->language >= LANGUAGE_CUDA || in_std);
    g_autoptr(GPtrArray) arguments = arguments_of(node);
    FOR_EACH (const AstNode, argument, arguments) {
        Term *operand = read_value(walk, argument);
        has_overloads = has_overloads && operand->kind != TERM_INTEGER;
        add_operand(walk, term, operand);
    }
    if (term->operands && !term->is_float) {
        fold_power(term);
    }
    term->is_overloaded = has_overloads || kind == LIBRARY_OVERLOADED;
    if (name.token) {
        g_autofree char *as_float = library_float_name(term->function);
        term->site = site_at(walk->model, name, token_qualifier(name.token)->begin, name.token->end,
                             model_text(walk->model, "%s", as_float));
        term->site->is_call = true;
    }
    return term;
}

Term *read_operation(Walk *walk, const AstNode *node)
{
    if (node->kind == AST_CALL) {
        return read_math(walk, node);
    }
    Term *term = new_term(walk, TERM_OPERATOR, node);
    term->is_float = true;
    FOR_EACH (const AstNode, child, node->children) {
        if (node->kind == AST_CONDITIONAL && child_index == 0) {
            visit(walk, child);
        } else {
            add_operand(walk, term, read_value(walk, child));
            term->is_float &= child->type->kind != TYPE_DOUBLE;
        }
    }
    term->is_constant &= node->kind != AST_CONDITIONAL;
    if (term->is_constant && !term->is_float) {
        fold(term);
    }
    return term;
}

static Term *read_binary(Walk *walk, const AstNode *node)
{
    const char *operation = node->detail.operation;
    const AstNode *left = ast_child(node, 0);
    if (g_str_equal(operation, ",")) {
        visit(walk, left);
        return read_value(walk, ast_last_child(node));
    }
    if (g_str_equal(operation, "=")) {
        Slot *slot = read_object(walk, left);
        assign(walk, slot, node->type, ast_last_child(node), false);
        return variable(walk, node, slot);
    }
    Term *term = read_operation(walk, node);
    if (!g_str_has_suffix(operation, "=")) {
        return term;
    }
    Slot *slot = ((const Term *)term->operands->pdata[0])->slot;
    add_formula(walk, term, slot)->into_float = node->type->kind == TYPE_FLOAT;
    return variable(walk, node, slot);
}

static Term *read_other_call(Walk *walk, const AstNode *node)
{
    if (IS_ONE_OF(node->name, "__builtin_huge_val", "__builtin_inf", "__builtin_nan")) {
        Term *term = new_term(walk, TERM_LITERAL, node);
        term->is_constant = true;
        term->macro = macro_site(walk, node);
        return term;
    }
    Term *term = variable(walk, node, read_call(walk, node));
    term->is_limit =
        term->slot && node->target && g_str_equal(node->target->scope, "numeric_limits");
    term->is_epsilon = term->is_limit && g_str_equal(node->name, "epsilon");
    return term;
}

static bool is_variable(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    return node->kind == AST_CALL ||
           (node->kind == AST_NAME && (!node->target || node->target->kind != AST_ENUMERATOR));
}

static Term *read_integer(Walk *walk, const AstNode *node)
{
    read_object(walk, node);
    if (node->type->kind == TYPE_LONG_DOUBLE) {
        return variable(walk, node, NULL);
    }
    Term *term = new_term(walk, TERM_INTEGER, node);
    term->is_constant = !ast_find(node, is_variable, NULL);
    term->value = node->has_value ? (double)node->value : term->value;
    return term;
}

Term *read_value(Walk *walk, const AstNode *node)
{
    const bool has_operand = ast_is_expression(ast_last_child(node));
    if (!type_is_floating(node->type)) {
        return read_integer(walk, node);
    }
    switch (node->kind) {
    case AST_FLOATING_LITERAL:
        return read_literal(walk, node);
    case AST_PARENTHESES:
    case AST_IMPLICIT_CAST:
    case AST_CAST:
        return is_storage(walk, node) ? variable(walk, node, read_object(walk, node))
               : has_operand          ? read_conversion(walk, node)
                                      : variable(walk, node, NULL);
    case AST_BINARY:
        return read_binary(walk, node);
    case AST_CONDITIONAL:
        return read_operation(walk, node);
    case AST_CALL:
        return calls_math(walk, node) ? read_math(walk, node) : read_other_call(walk, node);
    case AST_INITIALIZER_LIST:
        return has_operand ? read_value(walk, ast_last_child(node))
                           : new_term(walk, TERM_INTEGER, node);
    default:
        return !is_storage(walk, node) ? read_operation(walk, node)
               : is_zero(walk, node)   ? new_term(walk, TERM_INTEGER, node)
                                       : variable(walk, node, read_object(walk, node));
    }
}
